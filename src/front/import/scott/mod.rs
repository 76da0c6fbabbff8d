//! Games in the Scott Adams format, with the rules of ScottFree 1.14.

mod commands;
mod counters;
mod file;
mod names;
mod rows;
mod rules;
mod statements;
mod words;

use super::Imported;
use super::writing::{Code, one_line, quoted};
use crate::base::decoding::decode;
use crate::base::diagnostic::Diagnostic;
use commands::Commands;
use file::{CARRIED, Game};
use names::Names;
use rows::{DARK, Effect, LAMP_SPENT, Row};
use rules::Rules;
use statements::{Statements, Used, continuation};
use words::{DIRECTIONS, Words};

/// The original's dice are multiples of four, so a percentage from this up always comes off.
const CERTAIN: usize = 97;

/// Makes a story of a game in the Scott Adams format, in UTF-8. It is won at `win_rows`, or else by the full score.
pub fn import_game(bytes: &[u8], win_rows: &[usize]) -> Result<Imported, Diagnostic> {
    let game = &file::read(&decode(bytes, encoding_rs::UTF_8)?)?;
    let words = &Words::of(game);
    let (names, commands) = (&Names::of(game, words), Commands::of(game, words));
    let mut live: Vec<&Row> = commands.rows().chain(events(game)).collect();
    live.extend(live.clone().into_iter().flat_map(|row| continuation(game, row)));
    live.sort_by_key(|row| row.number);
    live.iter().try_for_each(|row| row.check(game))?;
    check_win(game, words, &live, win_rows)?;

    // A counter's bound is known only once every row has been written.
    let mut statements = Statements { game, names, win_rows, counters: Default::default(), used: Used::default() };
    play(&commands, &mut statements);
    statements.counters = std::mem::take(&mut statements.used).counters;
    let [rooms, actions, events] = play(&commands, &mut statements);

    let (rules, used) = (Rules { game, names }, &statements.used);
    let sections = [
        (
            "Imported from a game in the Scott Adams format. GET ALL and DROP ALL are left out.",
            vec![words.declaration()],
        ),
        ("The player and the game's memory", memory(&rules, used)),
        ("Rooms. `offscreen` is room 0.", rooms),
        ("Items", items(game, names, used)),
        ("The rules of every game", rules.functions(&used.helpers)),
        ("Commands. In each, the first row whose conditions hold runs.", actions),
        ("After each command", [Vec::from_iter(rules.lamp_thread()), events, vec![rules.screen_thread()]].concat()),
    ];
    let section = |(title, code): &(&str, Vec<Code>)| {
        format!("{}{}", Code::comment(title), code.iter().map(Code::to_string).collect::<String>())
    };
    let astray = game.items.iter().enumerate().filter(|(_, item)| (game.rooms.len()..CARRIED).contains(&item.home));
    let remarks = astray.map(|(number, item)| {
        format!("Item {number} begins in room {}, which the game does not have, so it is out of reach.", item.home)
    });
    Ok(Imported { story: sections.iter().map(section).collect::<Vec<_>>().join("\n"), remarks: remarks.collect() })
}

/// The rows that can run by themselves, after each command and before the first.
fn events(game: &Game) -> impl Iterator<Item = &Row> {
    game.rows.iter().filter(|row| row.verb == 0 && row.noun > 0)
}

/// The rooms with their ways out, the other actions, and the threads.
fn play(commands: &Commands, statements: &mut Statements) -> [Vec<Code>; 3] {
    let (game, names) = (statements.game, statements.names);
    let mut rooms = Vec::new();
    for (room, name) in game.rooms.iter().zip(&names.rooms).skip(1) {
        let ways = DIRECTIONS.zip(&room.exits).filter(|(_, to)| **to != 0).filter_map(|(way, &to)| {
            Some(Code::block(commands.walk(way)?, vec![Code::line(statements.call("walk", &[&names.rooms[to]]))]))
        });
        let (head, ways) = (format!("room {name}"), ways.collect::<Vec<_>>());
        rooms.push(if ways.is_empty() { Code::line(head + ";") } else { Code::block(head, ways) });
    }
    let thread = |row: &Row| {
        let (condition, body) = statements.row(row, Some(""));
        let body = if row.noun < CERTAIN { vec![Code::block(format!("chance {}%", row.noun), body)] } else { body };
        Code::block(
            if condition.is_empty() { "start thread".into() } else { format!("start thread ({condition})") },
            body,
        )
    };
    let threads = events(game).map(thread).collect();
    [rooms, commands.write(statements), threads]
}

fn memory(rules @ Rules { game, names }: &Rules, used: &Used) -> Vec<Code> {
    let flags = &used.flags | &[DARK, LAMP_SPENT].into();
    let mut world = vec![Code::list("state", flags.iter().map(|&flag| &names.flags[flag]))];
    world.extend(
        rules.has_lamp_time().then(|| Code::line(format!("counter {{ lamp_time -1 {0} = {0} }}", game.lamp_time))),
    );
    let mut code = vec![
        Code::line(format!("room you in {};", names.rooms[game.start])),
        Code::block("object world", world),
        Code::line(format!("object screen {{ state {{ stale }} counter {{ number 0 {} }} }}", game.items.len())),
        Code::line("start { +screen.stale; }"),
    ];
    code.extend(used.saved_rooms.iter().map(|&slot| Code::line(format!("object {};", names::saved_room(slot)))));
    if used.helpers.iter().any(|helper| helper.starts_with("swap")) {
        code.push(Code::line("object marker; // Keeps a place during a swap."));
    }
    [code, used.counters.declarations()].concat()
}

fn items(game: &Game, names: &Names, used: &Used) -> Vec<Code> {
    let mut code = Vec::new();
    for (item, name) in game.items.iter().zip(&names.items) {
        let home = if item.home == 0 { String::new() } else { format!(" in {}", names.rooms[item.home]) };
        code.push(Code::line(format!("object {name} {}{home};", quoted(&item.text))));
    }
    let places = &used.rooms | &game.items.iter().map(|item| item.home).collect();
    code.extend(
        places.range(game.rooms.len()..CARRIED).map(|&room| Code::line(format!("room {};", names.rooms[room]))),
    );
    let treasures = game.items.iter().zip(&names.items).filter(|(item, _)| item.is_treasure()).map(|(_, name)| name);
    code.push(Code::list("items =", &names.items));
    code.extend((game.treasures_needed > 0).then(|| Code::list("treasures =", treasures)));
    code
}

/// The format does not say which of its endings are wins.
fn check_win(game: &Game, words: &Words, live: &[&Row], win_rows: &[usize]) -> Result<(), Diagnostic> {
    let has = |row: &Row, is_it: fn(&Effect) -> bool| row.usual_effects().iter().any(is_it);
    let can_score = game.treasures_needed > 0
        && game.items.iter().filter(|item| item.is_treasure()).count() as i64 >= game.treasures_needed;
    let scores = |row: &Row| can_score && has(row, |effect| matches!(effect, Effect::Score));
    let ends = |row: &Row| has(row, |effect| matches!(effect, Effect::GameOver));
    let can_win = |number: usize| live.iter().any(|row| row.number == number && (ends(row) || scores(row)));
    let error = match win_rows.iter().find(|&&number| !can_win(number)) {
        Some(number) => Diagnostic::error(format!("row {number} does not end the game, so it cannot be the win")),
        None if win_rows.is_empty() && !live.iter().any(|row| scores(row)) => {
            Diagnostic::error("this game cannot be won by its score, and does not say which of its endings is the win")
        }
        None => return Ok(()),
    };
    let endings: Vec<String> = live.iter().filter(|row| ends(row)).map(|row| describe(row, game, words)).collect();
    Err(error.help(match endings.is_empty() {
        true => "it has no row that ends it".into(),
        false => format!("name the winning rows with --win-row. These end the game:\n{}", endings.join("\n")),
    }))
}

/// A row's number, its command, and what is printed on the way to it.
fn describe(row: &Row, game: &Game, words: &Words) -> String {
    let head = game.rows[..=row.number].iter().rfind(|row| (row.verb, row.noun) != (0, 0)).unwrap_or(row);
    let typed = [words.verbs.get(&head.verb), words.nouns.get(&head.noun)].map(|words| words.map_or("", |w| &w[0]));
    let command = if head.verb == 0 { "by itself".into() } else { typed.join(" ") };
    let effects = [Some(head).filter(|head| head.number != row.number), Some(row)].into_iter().flatten();
    let texts = effects.flat_map(Row::usual_effects).filter_map(|effect| match effect {
        Effect::Say(message) => game.messages.get(message).map(String::as_str),
        Effect::Die => Some("(dies)"),
        _ => None,
    });
    one_line(&format!("row {} ({}): {}", row.number, command.trim(), texts.collect::<Vec<_>>().join(" ")))
}
