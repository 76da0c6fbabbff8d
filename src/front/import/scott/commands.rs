//! Writes one action for each verb and noun that the game treats in a way of its own.

use super::file::Game;
use super::rows::{DROP, Effect, GET, GO, Row};
use super::statements::Statements;
use super::words::{DIRECTIONS, Words};
use crate::front::import::writing::{Code, Namer, command_word, wrapped};
use crate::model::ANY_WORDS;
use hashbrown::HashSet;
use std::collections::BTreeMap;

/// What the original reads a lone letter as.
const ABBREVIATIONS: [&str; 7] = ["north", "south", "east", "west", "up", "down", "inventory"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Meaning {
    Walk(usize),
    NoDirection,
    /// A verb with a noun that has rows or items of its own, or with any other.
    Table(usize, Option<usize>),
    /// A verb that no row has. It still takes a turn.
    Nothing,
}

pub struct Commands<'a> {
    game: &'a Game,
    words: &'a Words,
    /// The words of each header.
    headers: BTreeMap<Meaning, Vec<Vec<&'a str>>>,
    claimed: HashSet<String>,
    /// The rows of each verb that can be typed.
    rows: BTreeMap<usize, Vec<&'a Row>>,
}

impl<'a> Commands<'a> {
    pub fn of(game: &'a Game, words: &'a Words) -> Commands<'a> {
        let mut commands =
            Commands { game, words, headers: BTreeMap::new(), claimed: HashSet::new(), rows: BTreeMap::new() };
        for row in game.rows.iter().filter(|row| can_be_typed(row, words)) {
            commands.rows.entry(row.verb).or_default().push(row);
        }
        for (&verb, spellings) in &words.verbs {
            let (word, unknown) = (spellings[0].as_str(), commands.meaning(verb, None));
            // A table is padded with dots.
            if unknown == Meaning::Nothing && !commands.rows.contains_key(&verb) && is_padding(spellings) {
                continue;
            }
            for (&noun, nouns) in &words.nouns {
                let meaning = commands.meaning(verb, Some(noun));
                commands.claim_if(meaning != unknown, meaning, vec![word, &nouns[0]]);
            }
            commands.claim_if(true, commands.meaning(verb, words.missing_noun), vec![word]);
            commands.claim_if(true, unknown, vec![word, ANY_WORDS]);
        }
        for (&way, spellings) in words.nouns.range(DIRECTIONS) {
            commands.claim_if(true, Meaning::Walk(way), vec![&spellings[0]]);
            commands.claim_if(true, Meaning::Walk(way), vec![&spellings[0], ANY_WORDS]);
        }
        for word in ABBREVIATIONS {
            let way = words.find(&words.nouns, word).filter(|noun| DIRECTIONS.contains(noun)).map(Meaning::Walk);
            let verb = words.find(&words.verbs, word).map(|verb| commands.meaning(verb, words.missing_noun));
            way.or(verb).inspect(|&meaning| commands.claim_if(true, meaning, vec![&word[..1]]));
        }
        commands
    }

    fn claim_if(&mut self, is_needed: bool, meaning: Meaning, header: Vec<&'a str>) {
        if is_needed && self.claimed.insert(self.words.vocabulary.key(&header.join(" "))) {
            self.headers.entry(meaning).or_default().push(header);
        }
    }

    fn meaning(&self, verb: usize, noun: Option<usize>) -> Meaning {
        let has_row = |noun| self.rows.get(&verb).is_some_and(|rows| rows.iter().any(|row| row.noun == noun));
        match (verb, noun) {
            (GO, Some(way)) if DIRECTIONS.contains(&way) => Meaning::Walk(way),
            (GO, None) => Meaning::NoDirection,
            (_, Some(noun)) if has_row(noun) || !self.items_moved(verb, noun).is_empty() => {
                Meaning::Table(verb, Some(noun))
            }
            _ if has_row(0) || verb == GET || verb == DROP => Meaning::Table(verb, None),
            (GO, _) => Meaning::NoDirection,
            _ => Meaning::Nothing,
        }
    }

    /// The items that a command takes or drops when no row runs: the first of them that it can.
    fn items_moved(&self, verb: usize, noun: usize) -> Vec<usize> {
        let (game, stem) = (self.game, |word: &str| self.words.vocabulary.stem(word));
        let Some(wanted) = game.nouns.get(noun).filter(|_| verb == GET || verb == DROP) else { return Vec::new() };
        let wanted = Some(stem(wanted));
        (0..game.items.len()).filter(|&item| game.items[item].noun.as_deref().map(stem) == wanted).collect()
    }

    /// The rows that a command can run.
    pub fn rows(&self) -> impl Iterator<Item = &'a Row> {
        self.rows.values().flatten().copied()
    }

    /// The header for a way out of a room. The global action that it replaces gives it the other spellings.
    pub fn walk(&self, way: usize) -> Option<String> {
        self.headers.get(&Meaning::Walk(way)).map(|headers| header(&headers[0]))
    }

    pub fn write(&self, statements: &mut Statements) -> Vec<Code> {
        let (mut code, mut last) = (Vec::new(), Vec::new());
        let (mut functions, mut namer) = (BTreeMap::new(), Namer::default());
        // A path passes time with the first command that does nothing, and this one says so best.
        let mut actions = Vec::from_iter(&self.headers);
        actions.sort_by_key(|(_, headers)| headers[0] != ["wait"]);
        for (&meaning, headers) in actions {
            let mut is_a_save = false;
            let body = match meaning {
                Meaning::Walk(way) => self.blocked(way, statements),
                Meaning::NoDirection => vec![Code::say("Which way?")],
                Meaning::Nothing => vec![Code::say("I don't know how to do that.")],
                Meaning::Table(verb, noun) => {
                    let mut share = |rows: &[&Row], statements: &mut Statements| {
                        let name = functions.entry(rows[0].number).or_insert_with(|| {
                            let name = namer.name(&format!("{} anything", self.words.verbs[&verb][0]), "verb");
                            code.push(Code::block(format!("function {name}()"), stopping(rows, None, statements)));
                            name
                        });
                        Code::line(format!("{name}();"))
                    };
                    is_a_save = self.candidates(verb, noun).iter().any(|row| saves(row));
                    self.table(verb, noun, statements, &mut share)
                }
            };
            let mut heads = wrapped(headers.iter().map(|words| header(words)), "");
            let action = Code::block(heads.pop().unwrap_or_default(), body);
            // Nor should time be passed with a save, which in the original asks for a file's name.
            if is_a_save { &mut last } else { &mut code }.extend(heads.into_iter().map(Code::Line).chain([action]));
        }
        [code, last].concat()
    }

    /// A way that the room does not have. Room 0 has no braces to declare its own ways in.
    fn blocked(&self, way: usize, statements: &mut Statements) -> Vec<Code> {
        let blocked = (String::new(), vec![Code::line(statements.call("blocked", &[]))]);
        let out = Some(self.game.rooms[0].exits[way - 1]).filter(|&room| room != 0).map(|room| {
            ("here == offscreen".into(), vec![Code::line(statements.call("walk", &[&statements.names.rooms[room]]))])
        });
        Code::first_of(out.into_iter().chain([blocked]).collect())
    }

    /// The rows that are tried, up to the first that is sure to run.
    fn candidates(&self, verb: usize, noun: Option<usize>) -> Vec<&'a Row> {
        let rows = self.rows.get(&verb).into_iter().flatten().copied();
        let mut rows: Vec<&Row> = rows.filter(|row| row.noun == 0 || Some(row.noun) == noun).collect();
        rows.truncate(rows.iter().position(|row| row.tests.is_empty()).map_or(usize::MAX, |sure| sure + 1));
        rows
    }

    /// The first row whose conditions hold runs. The rows for any noun are shared by all the actions of their verb.
    fn table(
        &self,
        verb: usize,
        noun: Option<usize>,
        statements: &mut Statements,
        share: &mut impl FnMut(&[&Row], &mut Statements) -> Code,
    ) -> Vec<Code> {
        let rows = self.candidates(verb, noun);
        let word = noun.and_then(|noun| self.words.nouns.get(&noun)).map(|words| words[0].as_str());
        let stands_alone = self.headers.range(Meaning::Table(verb, None)..Meaning::Table(verb + 1, None)).count() == 1;
        let is_own = |row: &Row| row.noun != 0 || stands_alone;
        // Shared rows are grouped in the same way for every noun: by what lies between them in the verb's table.
        let table = self.rows.get(&verb).map_or(&[][..], Vec::as_slice);
        let run_of = |row: &Row| table.iter().filter(|other| other.number < row.number && is_own(other)).count();
        let mut runs: Vec<&[&Row]> =
            rows.chunk_by(|a, b| is_own(a) == is_own(b) && (is_own(a) || run_of(a) == run_of(b))).collect();
        let chain = runs.pop_if(|run| is_own(run[0])).unwrap_or_default();

        let mut code = Vec::new();
        for run in runs {
            code.extend(if is_own(run[0]) { stopping(run, word, statements) } else { vec![share(run, statements)] });
        }
        let mut arms: Vec<_> = chain.iter().map(|row| statements.row(row, word)).collect();
        if rows.last().is_none_or(|row| !row.tests.is_empty()) {
            arms.push((String::new(), self.when_no_row_runs(verb, noun, statements)));
        }
        [code, Code::first_of(arms)].concat()
    }

    fn when_no_row_runs(&self, verb: usize, noun: Option<usize>, statements: &mut Statements) -> Vec<Code> {
        let (helper, excuse) = match verb {
            GET => ("take", "I can't take that."),
            DROP => ("drop", "I don't have that."),
            _ => return vec![Code::say("I can't do that now.")],
        };
        let items = noun.map_or(Vec::new(), |noun| self.items_moved(verb, noun));
        let tries = items.iter().map(|&item| Code::line(statements.call(helper, &[&statements.names.items[item]])));
        tries.chain([Code::say(excuse)]).collect()
    }
}

/// Rows that each end the action if they run.
fn stopping(rows: &[&Row], noun: Option<&str>, statements: &mut Statements) -> Vec<Code> {
    let mut arms: Vec<_> = rows.iter().map(|row| statements.row(row, noun)).collect();
    let stop = Code::line("stop;");
    arms.iter_mut().for_each(|(_, body)| body.extend((body.last() != Some(&stop)).then(|| stop.clone())));
    Code::first_of(arms)
}

fn can_be_typed(row: &Row, words: &Words) -> bool {
    let has_noun = row.noun == 0 || words.nouns.contains_key(&row.noun) || words.missing_noun == Some(row.noun);
    words.verbs.contains_key(&row.verb) && has_noun && !(row.verb == GO && DIRECTIONS.contains(&row.noun))
}

fn is_padding(spellings: &[String]) -> bool {
    !spellings.iter().any(|word| word.contains(char::is_alphanumeric))
}

fn saves(row: &Row) -> bool {
    row.usual_effects().iter().any(|effect| matches!(effect, Effect::Save))
}

fn header(words: &[&str]) -> String {
    let words = words.iter().map(|&word| if word == ANY_WORDS { word.into() } else { command_word(word) });
    format!("(you, {})", words.collect::<Vec<_>>().join(", "))
}
