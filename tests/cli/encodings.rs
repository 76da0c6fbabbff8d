//! Imported files in the encodings that people have them in.

use super::desk::Desk;
use std::fs;

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|c| c as u8).collect()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_game_is_read_right_or_the_flag_is_named() {
    let (desk, game) = (Desk::with(""), include_str!("../../examples/wreck.dat").replace("herring", "h\u{e9}rring"));
    let import = |bytes: &[u8], flags: &[&str]| {
        fs::write(desk.path("game.dat"), bytes).unwrap();
        desk.nfg(&[&["import", "game.dat"], flags].concat(), "")
    };
    let right = import(game.as_bytes(), &[]);
    assert!(right.out.contains("\"Salt h\u{e9}rring\""));
    assert_eq!(import(&utf16(&game), &[]), right);
    assert_eq!(import(&latin1(&game), &["--encoding", "Latin-1"]), right);
    let refused = import(&latin1(&game), &[]);
    assert!(refused.status == 2 && refused.err.contains("is not UTF-8") && refused.err.contains("--encoding latin1"));
    assert_eq!(import(b"", &["--encoding", "klingon"]).status, 2);
}

#[test]
fn a_net_is_read_in_the_encoding_that_it_declares() {
    let desk = Desk::with("");
    let net = |encoding: &str| {
        format!("<?xml version='1.0' encoding='{encoding}'?>\n<pnml><net><place id='Pr\u{fc}fung'/></net></pnml>")
    };
    let import = |bytes: Vec<u8>| {
        fs::write(desk.path("net.pnml"), bytes).unwrap();
        desk.nfg(&["import", "net.pnml"], "")
    };
    let right = import(net("UTF-8").into());
    assert!(right.out.contains("Pr\u{fc}fung"));
    for bytes in [latin1(&net("ISO-8859-1")), latin1(&net("windows-1252")), utf16(&net("UTF-16")), net("utf-16").into()]
    {
        assert_eq!(import(bytes), right);
    }
    assert!(import(net("klingon").into()).err.contains("its encoding, `klingon`, is not known"));
    assert!(import(latin1(&net("UTF-8"))).err.contains("line 2 is not UTF-8"));
}
