use super::desk::Desk;

const UNTIDY: &str = "room you in hall ;room hall{\n(you,leave){+game.win;}// out\n}";
const TIDY: &str = "room you in hall;\nroom hall {\n    (you, leave) { +game.win; } // out\n}\n";

#[test]
fn fmt_rewrites_a_file_and_check_only_shows_how() {
    let desk = Desk::with(UNTIDY);
    let checked = desk.run("fmt", &["--check"]);
    assert!(checked.status == 1 && checked.out.contains("+ room hall {") && desk.read("story.nfg") == UNTIDY);
    assert_eq!(desk.nfg(&["fmt", "-"], UNTIDY).out, TIDY);
    assert_eq!((desk.run("fmt", &[]).status, desk.read("story.nfg")), (0, TIDY.into()));
    assert_eq!(desk.run("fmt", &["--check"]).status, 0);
}

#[test]
fn a_file_keeps_its_line_ends_and_its_mark() {
    let from_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let desk = Desk::with(&from_windows(UNTIDY));
    desk.run("fmt", &[]);
    assert_eq!((desk.read("story.nfg"), desk.run("fmt", &["--check"]).status), (from_windows(TIDY), 0));
}

#[test]
fn a_file_that_does_not_parse_is_left_and_the_rest_are_formatted() {
    let desk = Desk::with(UNTIDY);
    let broken = ["room  a\nroom b;", "block b {  (you, x) { move a to b\n \"c\"; } } use b;"];
    desk.write("a.nfg", broken[0]);
    desk.write("b.nfg", broken[1]);
    desk.write("parts/c.nfg", "include  \"absent.nfg\";use  unknown(x);");
    let ran = desk.nfg(&["fmt", "."], "");
    assert!(ran.status == 2 && ran.err.contains("a.nfg is left as it is"), "{ran:?}");
    assert_eq!([desk.read("a.nfg"), desk.read("b.nfg")], broken);
    assert_eq!(
        [desk.read("story.nfg"), desk.read("parts/c.nfg")],
        [TIDY, "include \"absent.nfg\";\nuse unknown(x);\n"]
    );
}
