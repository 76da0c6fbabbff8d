//! Games of trading and crafting: ingredients to gather or buy, recipes that make goods of them, and orders to fill.

use fastrand::Rng;

struct Trade {
    rng: Rng,
    rooms: usize,
    text: String,
    /// All that can be had so far, each with what it sells for.
    goods: Vec<(String, u32)>,
}

/// A game that can be won, with an ingredient for every four rooms and a recipe for every five.
pub fn trade(rooms: usize, seed: u64) -> String {
    let mut trade = Trade { rng: Rng::with_seed(seed), rooms, text: String::new(), goods: Vec::new() };
    trade.map();
    (0..rooms / 4).for_each(|number| trade.ingredient(number));
    let ingredients = trade.goods.len();
    (0..rooms / 5).for_each(|number| trade.recipe(number));
    let orders = Vec::from_iter((ingredients..trade.goods.len()).map(|good| trade.order(good)));
    let (most, price) = ([9, 12, 20, 99][trade.rng.usize(..4)], 50 * trade.rng.u32(2..12));
    let counters = Vec::from_iter(trade.goods.iter().map(|(name, _)| format!("{name} 0 {most}"))).join(", ");
    let (hall, orders) = (trade.room(), orders.join(" && "));
    format!(
        "room you in r0 {{ counter {{ gold 0 999 = 10, {counters} }} }}\n{}
         extend {hall} {{ (you, join, guild) {{ require you.gold >= {price} && {orders}; +game.win; }} }}\n",
        trade.text
    )
}

impl Trade {
    fn room(&mut self) -> String {
        format!("r{}", self.rng.usize(..self.rooms))
    }

    /// Adds a command to some room.
    fn command(&mut self, words: &str, body: &str) {
        let room = self.room();
        self.text += &format!("extend {room} {{ (you, {words}) {{ {body} }} }}\n");
    }

    fn map(&mut self) {
        for room in 0..self.rooms {
            self.text += &format!("room r{room};\n");
            let earlier = self.rng.usize(room.saturating_sub(4)..room.max(1));
            for (from, to) in [(room, earlier), (earlier, room)].into_iter().filter(|(from, to)| from != to) {
                self.text += &format!("extend r{from} {{ (you, go, r{to}) {{ move you to r{to}; }} }}\n");
            }
        }
    }

    /// The first is free, so that there is always a way to earn.
    fn ingredient(&mut self, number: usize) {
        let (name, worth) = (format!("stuff{number}"), self.rng.u32(2..7));
        match if number == 0 { 0 } else { self.rng.u32(..3) } {
            0 => self.command(&format!("gather, {name}"), &format!("raise you.{name};")),
            1 => self.sell_to_player(&name, 2 * worth, "true", &format!("raise you.{name};")),
            _ => {
                let (tool, price) = (format!("tool{number}"), 5 * self.rng.u32(3..12));
                self.text += &format!("object {tool};\n");
                self.sell_to_player(
                    &tool,
                    price,
                    &format!("offscreen contains {tool}"),
                    &format!("move {tool} to you;"),
                );
                self.command(&format!("dig, {name}"), &format!("require you contains {tool}; raise you.{name} by 2;"));
            }
        }
        self.add_good(name, worth);
    }

    fn sell_to_player(&mut self, name: &str, price: u32, condition: &str, effect: &str) {
        let body = format!("require you.gold >= {price} && {condition}; you.gold -= {price}; {effect}");
        self.command(&format!("buy, {name}"), &body);
    }

    fn recipe(&mut self, number: usize) {
        let (name, count) = (format!("ware{number}"), self.rng.usize(2..=3));
        let (mut body, mut worth) = (String::new(), 0);
        for (part, price) in self.rng.choose_multiple(self.goods.clone(), count) {
            let amount = if part.starts_with("ware") { 1 } else { self.rng.u32(1..=3) };
            body += &format!("require you.{part} >= {amount}; you.{part} -= {amount}; ");
            worth += amount * price;
        }
        self.command(&format!("make, {name}"), &format!("{body}raise you.{name};"));
        self.add_good(name, 2 * worth);
    }

    fn add_good(&mut self, name: String, worth: u32) {
        self.command(
            &format!("sell, {name}"),
            &format!("require you.{name} > 0; you.{name}--; raise you.gold by {worth};"),
        );
        self.goods.push((name, worth));
    }

    /// Gives the condition that it has been filled.
    fn order(&mut self, good: usize) -> String {
        let ((name, worth), amount) = (self.goods[good].clone(), self.rng.u32(1..=2));
        self.text += &format!("object order{good} {{ state {{ filled }} }}\n");
        let body = format!(
            "require !order{good}.filled && you.{name} >= {amount}; you.{name} -= {amount}; +order{good}.filled; raise you.gold by {worth};"
        );
        self.command(&format!("deliver, {name}"), &body);
        format!("order{good}.filled")
    }
}
