//! Games, nets and scenarios as stories. `tests/scottfree` holds the games to the original interpreter.

use nfg::{Budget, CheckOptions, Diagnostic, Outcome, Question, Report, Scenario, Source, Story, Verdict};
use std::collections::BTreeSet;
use std::time::Duration;

const WRECK: &str = include_str!("../examples/wreck.dat");
const KEYS: &str = include_str!("../examples/keys.scenario");

fn compile(text: &str) -> Story {
    let source = Source::new("story.nfg", text);
    Story::compile(&source).unwrap_or_else(|errors| panic!("{}", errors[0].render(&source, false)))
}

fn game(text: &str) -> Story {
    compile(&nfg::import_game(text.as_bytes(), &[]).unwrap().story)
}

fn said(error: Diagnostic) -> String {
    format!("{} {}", error.message, error.notes.join(" "))
}

/// Little memory cuts the proof short at once, and leaves enough for the rest.
fn check(story: &Story) -> Report {
    story.check(&CheckOptions::default(), &Budget::new(Duration::MAX, 8 << 20))
}

fn last_turns(report: &Report, code: &str) -> BTreeSet<String> {
    let found = report.findings.iter().filter(|finding| finding.diagnostic.code == Some(code));
    found.filter_map(|finding| Some(finding.path.as_ref()?.steps.last()?.command.clone())).collect()
}

#[test]
fn a_game_is_played_with_its_own_words_and_won() {
    let story = game(WRECK);
    let mut play = story.play(0);
    assert_eq!(play.opening().text[..2], ["THE WRECK: bring two treasures to the cottage.", "I'm on a shingle beach"]);
    assert_eq!(play.play("say Ahoy there").text, ["The cliffs answer:", "Ahoy there"]);
    for command in ["N", "TAKE FISH", "south", "wal eas", "get shell", "u", "turn winch", "tur win", "turn window"] {
        play.play(command);
    }
    assert_eq!(play.play("i").text, ["I carry:", "  *Ship's bell*", "  Salt herring", "  Pink conch"]);
    play.play("d");
    assert_eq!(play.play("enter cave").text, ["It is too dark to see."]);
    assert_eq!(play.play("west").text, ["I fall in the dark, and die."]);
    assert_eq!(play.outcome(), Outcome::Lose);

    let solution = story.solve(&Question { shortest: true, ..Question::default() }, &Budget::default()).unwrap();
    assert_eq!((solution.verdict, solution.paths[0].steps.len()), (Verdict::Winnable, 18));
}

#[test]
fn a_game_s_dead_ends_are_found_with_what_is_to_blame() {
    let report = check(&game(WRECK));
    assert_eq!(last_turns(&report, "dead-end"), ["drop herring".into(), "eat herring".into()].into());
    let blamed = Vec::from_iter(report.findings.iter().filter_map(|finding| finding.blame));
    assert_eq!(blamed, [nfg::Blame::Action, nfg::Blame::Event]);
    assert!(report.findings[0].diagnostic.notes[0].contains("if you had `salt_herring`"));
    assert!(!report.complete);
}

#[test]
fn a_counter_that_passes_its_bound_is_reported() {
    // Without its test that the bell is still below, the winch can be turned for ever.
    let endless = WRECK.replacen("1366 122 54 ", "1366 122 122 ", 1);
    assert_ne!(endless, WRECK);
    assert_eq!(last_turns(&check(&game(&endless)), "fault"), ["turn winch".into()].into());
}

#[test]
fn a_game_that_has_no_score_needs_its_winning_row() {
    let unscored = WRECK.replacen(" 3 1 2 3 12 ", " 3 1 0 3 12 ", 1);
    let asked = said(nfg::import_game(unscored.as_bytes(), &[]).unwrap_err());
    assert!(asked.contains("--win-row") && asked.contains("row 6 (by itself)") && asked.contains("row 22 (quit)"));
    assert!(said(nfg::import_game(unscored.as_bytes(), &[6, 7]).unwrap_err()).contains("row 7 does not end the game"));
    let story = compile(&nfg::import_game(unscored.as_bytes(), &[22]).unwrap().story);
    assert_eq!(story.solve(&Question::default(), &Budget::default()).unwrap().paths[0].lines(), ["quit"]);
}

#[test]
fn a_game_as_people_save_it_is_the_same_game() {
    let clean = nfg::import_game(WRECK.as_bytes(), &[]).unwrap().story;
    for text in [WRECK.replace('\n', "\r\n"), WRECK.replace('\n', " \r"), format!("\u{feff}{WRECK}\u{1a}")] {
        assert_eq!(nfg::import_game(text.as_bytes(), &[]).unwrap().story, clean);
    }
}

#[test]
fn a_broken_game_is_refused_by_section_and_position() {
    let mut sections = BTreeSet::new();
    for length in 0..WRECK.rfind('"').unwrap() {
        let error = nfg::import_game(&WRECK.as_bytes()[..length], &[]).unwrap_err().message;
        assert!(error.starts_with("line "), "{error}");
        sections.insert(error.split(", in the ").nth(1).unwrap().split([',', ':']).next().unwrap().to_string());
    }
    assert_eq!(Vec::from_iter(sections), ["actions", "comments", "header", "items", "messages", "rooms", "words"]);
    for (right, wrong, message) in [
        (" 3 1 2 3 12 ", " 3 9 2 3 12 ", "line 1, in the header: the first room is 9, but must be from 0 to 7"),
        ("2 0 3 0 0 0 \"*I'm on a", "2 0 8 0 0 0 \"*I'm on a", "in the rooms, at number 1 of 0 to 7: an exit is 8"),
        ("1366 122 ", "1366 1222 ", "line 15, in the actions, at number 13: it names item 61, but the last item is 9"),
        ("0 9 24 ", "0 9 23 ", "in the words, at number 0 of 0 to 21: a verb should be a text in quotes"),
    ] {
        let error = nfg::import_game(WRECK.replacen(right, wrong, 1).as_bytes(), &[]).unwrap_err().message;
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn any_game_that_is_read_compiles_and_its_text_stays_text() {
    let mut seen = BTreeSet::new();
    for seed in 0..150 {
        let (mut bytes, mut rng) = (crate::generators::game::game(seed), fastrand::Rng::with_seed(seed));
        let story = compile(&nfg::import_game(&bytes, &[]).unwrap().story);
        seen.extend(story.model().things.iter().map(|thing| thing.display.clone()));
        for _ in 0..8 {
            let at = rng.usize(..bytes.len());
            bytes[at] = *rng.choice(b"0123456789 \"*/@#_!{\\\n\0\xdf\xa0\x85").unwrap();
            let text = String::from_iter(bytes.iter().copied().map(char::from));
            _ = nfg::import_game(text.as_bytes(), &[]).map(|imported| compile(&imported.story));
        }
    }
    for text in ["if (you) { stop; }", "A \"key\" \"again\"", "*Box \\ of {$x}*", "caf\u{e9} \u{fffd}[2J"] {
        assert!(seen.contains(text), "{text}");
    }
}

fn pnml(nodes: &str) -> Source {
    Source::new("net.pnml", &format!("<pnml><net id=\"n\"><page id=\"g\">\n{nodes}\n</page></net></pnml>"))
}

fn place(id: &str, tokens: u32) -> String {
    format!("<place id=\"{id}\"><initialMarking><text>{tokens}</text></initialMarking></place>")
}

fn labelled(kind: &str, id: &str, label: &str, value: &str) -> String {
    format!("<{kind} id=\"{id}\"><{label}><value>{value}</value></{label}></{kind}>")
}

fn arc(source: &str, target: &str, weight: u32) -> String {
    format!("<arc source=\"{source}\" target=\"{target}\"><inscription><text>{weight}</text></inscription></arc>")
}

#[test]
fn random_nets_have_their_markings_deadlocks_and_dead_transitions() {
    let mut bounded = 0;
    for seed in 0..150 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let first: Vec<u32> = (0..4).map(|_| rng.u32(..4)).collect();
        let mut weights = || [0; 4].map(|_| [0, 0, 0, 1, 1, 2][rng.usize(..6)]);
        let transitions: Vec<[[u32; 4]; 2]> = (0..3).map(|_| [weights(), weights()]).collect();
        let mut text: String = first.iter().enumerate().map(|(p, &tokens)| place(&format!("p{p}"), tokens)).collect();
        for (t, [inputs, outputs]) in transitions.iter().enumerate() {
            text += &format!("<transition id=\"t{t}\"/>");
            for (p, t, input, output) in (0..4).map(|p| (format!("p{p}"), format!("t{t}"), inputs[p], outputs[p])) {
                text.extend(
                    (input > 0)
                        .then(|| arc(&p, &t, input))
                        .into_iter()
                        .chain((output > 0).then(|| arc(&t, &p, output))),
                );
            }
        }
        let (mut markings, mut todo) = (BTreeSet::from([first.clone()]), vec![first]);
        let (mut fired, mut has_deadlock) = (BTreeSet::new(), false);
        while let Some(marking) = todo.pop().filter(|_| markings.len() < 5000) {
            let enabled: Vec<usize> = (0..3).filter(|&t| (0..4).all(|p| marking[p] >= transitions[t][0][p])).collect();
            has_deadlock |= enabled.is_empty();
            for t in enabled {
                let next: Vec<u32> = (0..4).map(|p| marking[p] - transitions[t][0][p] + transitions[t][1][p]).collect();
                todo.extend(markings.insert(next.clone()).then_some(next));
                fired.insert(t);
            }
        }
        match nfg::import_net(&pnml(&text), None) {
            Err(error) => assert!(markings.len() >= 5000 && error.message.contains("no bound"), "{seed}"),
            Ok(imported) => {
                let story = compile(&imported.story);
                let report = story.check(&CheckOptions::default(), &Budget::default());
                let count = |code| report.findings.iter().filter(|found| found.diagnostic.code == Some(code)).count();
                assert_eq!(
                    story.count_states(&Budget::default()).unwrap().states,
                    markings.len().to_string(),
                    "{seed}"
                );
                assert_eq!(
                    [count("assertion"), count("always-refused"), count("fault")],
                    [has_deadlock.into(), 3 - fired.len(), 0]
                );
                bounded += 1;
            }
        }
    }
    assert!((30..120).contains(&bounded), "{bounded}");
}

#[test]
fn a_bound_that_is_too_small_is_reported() {
    let net = pnml(
        &[place("a", 2), place("b", 0), "<transition id=\"t\"/>".into(), arc("a", "t", 1), arc("t", "b", 2)].concat(),
    );
    let imported = nfg::import_net(&net, Some(3)).unwrap();
    assert!(imported.remarks[0].contains("too small for `b`"));
    assert_eq!(last_turns(&check(&compile(&imported.story)), "fault"), ["t".into()].into());
    assert!(nfg::import_net(&net, Some(4)).unwrap().remarks.is_empty());
    assert!(said(nfg::import_net(&net, Some(1)).unwrap_err()).contains("`a` begins with 2 tokens"));
}

#[test]
fn pages_references_and_awkward_names_are_read() {
    let named =
        |kind: &str, id: &str, name: &str| format!("<{kind} id=\"{id}\"><name><text>{name}</text></name></{kind}>");
    let net = [
        place("a", 1),
        named("place", "b", "if &amp; &#233;<![CDATA[\"{]]>"),
        named("transition", "t", "Go"),
        format!("<page>{}<referencePlace id=\"r\" ref=\"a\"/></page>", named("transition", "u", "go")),
        format!("<toolspecific>{}</toolspecific>", place("ghost", 9)),
        arc("r", "t", 1),
        arc("t", "b", 1),
    ];
    let story = compile(&nfg::import_net(&pnml(&net.concat()), None).unwrap().story);
    let mut play = story.play(0);
    assert_eq!(play.commands(), ["go", "go 2"]);
    play.play("go");
    assert_eq!(play.describe()[1..], ["net.a == 0", "net.if_\u{e9} == 1"]);
}

#[test]
fn a_net_is_the_same_as_each_tool_writes_it() {
    let import = |nodes: &str| nfg::import_net(&pnml(nodes), None).unwrap();
    let standard = import(
        &[&place("a", 3), &place("b", 0), "<transition id='t'/>", &arc("a", "t", 2), &arc("t", "b", 1)].concat(),
    );
    let pipe = r#"<token id="Default" enabled="true" red="0"/><token id="Red"/><labels x="1"><text>a note</text></labels>
        <place id="P0"><name><value>a</value><graphics><offset x="0" y="0"/></graphics></name>
            <initialMarking><value>Default,3,Red,0</value><graphics/></initialMarking><capacity><value>0</value></capacity></place>
        <place id="b"><initialMarking><value></value></initialMarking></place>
        <transition id="t"><orientation><value>90</value></orientation><rate><value>1.0</value></rate>
            <timed><value>false</value></timed><infiniteServer><value>false</value></infiniteServer>
            <priority><value>1</value></priority></transition>
        <arc id="x" source="P0" target="t"><inscription><value>Default,2</value></inscription>
            <tagged><value>false</value></tagged><arcpath id="000" x="1" y="2"/><type value="normal"/></arc>
        <arc id="y" source="t" target="b"><inscription><value>1</value></inscription></arc>
        <stategroup id="g"><statecondition><value>a &gt; 1</value></statecondition></stategroup>"#;
    let tapaal = r#"<custom_distribution name="d"><value>1</value></custom_distribution>
        <place id="a" initialMarking="3" invariant="&lt; inf" positionX="4"/><place id="b" initialMarking="0"/>
        <transition distribution="constant" id="t" value="1.0" priority="0" urgent="false" weight="2.0"/>
        <arc id="x" source="a" target="t" type="timed" inscription="[0,inf)" weight="2"/>
        <arc id="y" source="t" target="b" type="normal" inscription="1" weight="1"/>"#;
    let decorated = r#"<place id="p"><name><font>Arial</font><text>a</text><font>Bold</font></name>
            <initialMarking><text>3</text><fontsize>2</fontsize><value>3</value></initialMarking></place>
        <place id="b"><toolspecific><capacity>0</capacity><name>c</name></toolspecific></place><transition id="t"/>
        <inputArc source="p" target="t"><inscription>2</inscription></inputArc><outputArc source="t" target="b"/>"#;
    for imported in [pipe, tapaal, decorated].map(import) {
        assert_eq!((&imported.story, imported.remarks), (&standard.story, Vec::new()));
    }
    assert_eq!(
        import("<place id='a' hue='red'><memo>hi</memo></place>").remarks,
        ["Left out, as no part of PNML: `memo` and `hue`."]
    );
}

#[test]
fn a_broken_net_is_refused_at_its_place() {
    let step = "<transition id=\"t\"/>";
    for (nodes, message) in [
        ("<place id=\"a\"><name><text>&secret;</text></name></place>".into(), "the entity `&secret;` is not expanded"),
        ("<place id=\"&secret;\"/>".into(), "secret"),
        (format!("{step}{}", arc("t", "x", 1)), "its target, `x`, is no place or transition"),
        (format!("{step}{step}"), "in the transition `t`: its id is used twice"),
        (format!("{step}{}", arc("t", "t", 1)), "must join a place and a transition"),
        (format!("{}{step}{}", place("a", 1), arc("a", "t", 0)), "a number from 1 to"),
        (
            "<arc id=\"x\"><type value=\"inhibitor\"/></arc>".into(),
            "the type `inhibitor` is not part of a place/transition net",
        ),
        (labelled("place", "a", "initialMarking", "#(P1)"), "`initialMarking` must be a number"),
        (labelled("place", "a", "initialMarking", "Default,1,Red,2"), "a second colour of token, `Red`"),
        (labelled("place", "a", "capacity", "3"), "the capacity `3`"),
        ("<place id=\"a\" invariant=\"&lt;= 4\"/>".into(), "the invariant `<= 4`"),
        ("<place id=\"a\"><hlinitialMarking/></place>".into(), "`hlinitialMarking` is not part"),
        ("<place id=\"a\"><initialMarking><structure/></initialMarking></place>".into(), "with a `structure`"),
        (format!("{step}{}", labelled("transition", "u", "priority", "2")), "a `priority` unlike another's"),
        (format!("{step}{}", labelled("transition", "u", "timed", "true")), "over `timed` ones"),
        (format!("{}{step}<arc source='a' target='t' inscription='[2,5]'/>", place("a", 1)), "interval `[2,5]`"),
        ("<module><place id=\"a\"/></module>".into(), "a `place` inside a `module`"),
        ("<arc id='x'><toolspecific><arctype>reset</arctype></toolspecific></arc>".into(), "the arctype `reset`"),
        ("<arc id='x'><toolspecific><type value='read'/></toolspecific></arc>".into(), "the type `read`"),
        ("<inhibitorArc/>".into(), "`inhibitorArc` is not part"),
        ("<arc id=\"x\"><arctype><text>reset</text></arctype></arc>".into(), "the arctype `reset`"),
        ("<place id=\"a\"></transition>".into(), "in `place`"),
    ] {
        let source = Source::new("net", &format!("<!DOCTYPE pnml [<!ENTITY secret \"1\">]>{}", pnml(&nodes).text()));
        let error = nfg::import_net(&source, None).unwrap_err();
        assert!(error.message.contains(message) && source.line(error.span().unwrap()) == 2, "{error:?}");
    }
    let whole = pnml(&place("\u{e9}", 1));
    for (length, _) in whole.text().char_indices() {
        assert!(nfg::import_net(&Source::new("net", &whole.text()[..length]), None).is_err());
    }
}

fn narratives(text: &str) -> Vec<String> {
    let mut all = Vec::new();
    let note = |found: nfg::Narrative| {
        all.push(format!("{}{}", found.events.join(" "), if found.wins { "!" } else { "" }));
        true
    };
    Scenario::read(&Source::new("s", text)).unwrap().narratives(&Budget::default(), note).unwrap();
    all
}

#[test]
fn five_events_give_two_winning_narratives_and_one_stranded() {
    let text = "resources: Obj, J_R1, k13, k45
        e1: J_R1 \u{2297} k13 \u{22b8} J_R1 \u{2297} k13_J
        e2: J_R1 * k45 -o J_R1 * k45_J
        e3: J_R1 * k13_J -o J_R2
        e4: J_R2 * k45_J -o J_R5
        e5: J_R5 * Obj -o END
        exact goal: END";
    assert_eq!(narratives(text), ["e1 e2 e3 e4 e5!", "e1 e3", "e2 e1 e3 e4 e5!"]);
    let scenario = Scenario::read(&Source::new("s", text)).unwrap();
    let sequents = scenario.sequents(&Budget::default()).unwrap().unwrap();
    assert_eq!(sequents[0], "Obj, J_R1, k13, k45, e1, e2, e3, e4, e5 \u{22a2} END");
    assert_eq!((sequents.len(), &sequents[10][..]), (11, "END \u{22a2} END"));

    let story = compile(&scenario.story(None).unwrap().story);
    assert_eq!(story.solve(&Question { all: true, ..Question::default() }, &Budget::default()).unwrap().paths.len(), 2);
    assert_eq!(last_turns(&check(&story), "dead-end"), ["e3".into()].into());
}

#[test]
fn events_are_used_once_unless_reusable_and_only_an_exact_goal_minds_what_is_left() {
    let shop = |event: &str, goal: &str| format!("resources: 5 coin\n{event}: 2 coin -o bun\n{goal}: 2 bun");
    for (text, expected) in [
        (shop("buy", "goal"), "buy"),
        (shop("reusable buy", "goal"), "buy buy!"),
        (shop("reusable buy", "exact goal"), "buy buy"),
        ("resources: a\nreusable on: a -o b\nreusable back: b -o a\ngoal: a * b".into(), "on"),
    ] {
        assert_eq!(narratives(&text), [expected]);
        let story = compile(&Scenario::read(&Source::new("s", &text)).unwrap().story(None).unwrap().story);
        let verdict = story.solve(&Question::default(), &Budget::default()).unwrap().verdict;
        assert_eq!(verdict == Verdict::Winnable, expected.ends_with('!'));
    }
}

#[test]
fn a_scenario_s_net_reads_back_as_itself() {
    let (scenario, mut text) = (Scenario::read(&Source::new("s", KEYS)).unwrap(), Vec::new());
    scenario.petri_net().write_pnml(&mut text).unwrap();
    let net = nfg::import_net(&Source::from_bytes("net", &text).unwrap(), None).unwrap();
    for story in [net, scenario.story(None).unwrap()] {
        assert_eq!(compile(&story.story).count_states(&Budget::default()).unwrap().states, "8");
    }
}

#[test]
fn a_broken_scenario_is_refused_at_its_line() {
    for (line, message) in [
        ("walk a -o b", "has no `:`"),
        ("walk: a -> b", "has no `-o`"),
        ("walk: a * -o b", "a resource is missing"),
        ("walk: a b -o c", "expected a resource"),
        ("walk: a -o b -o c", "expected a resource"),
        ("long walk: a -o b", "one word"),
        ("walk: a -o \"b\"", "a name is made of"),
        ("walk: 99999999999 a -o b", "more than the limit"),
        ("Goal: b", "second goal"),
        ("resources: 3 * a", "straight before"),
    ] {
        let source = Source::new("s", &format!("goal: a\n{line}"));
        let error = Scenario::read(&source).map(drop).unwrap_err();
        assert!(error.message.contains(message) && source.line(error.span().unwrap()) == 2, "{error:?}");
    }
}
