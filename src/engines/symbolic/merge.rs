//! Shrinks a system by merging values that make no difference to what can happen later.
//!
//! - **Regions.** Where the player can walk from a room to another and back with no other effect, the two are one.
//!   A door on the way does not part them if it stays open once opened: what could be done in the far room can
//!   then be done in the region whenever the door is open.
//! - **Look-alikes.** Values that every rule treats the same are one. Once rooms are regions, that is true of all the
//!   places in a region where a thing can lie.
//!
//! Both keep which events can happen and which can follow which, so they are sound for dead ends, faults and what can
//! be reached. They do not keep the number of turns or of states, nor what happens on *every* play.

use super::implied::{Implied, Lasting};
use super::system::*;
use crate::base::budget::{Budget, Stop};
use crate::base::threshold::Threshold;
use crate::model::program::{POSITION, Value, Values, VarId};
use hashbrown::{DefaultHashBuilder, HashMap};
use indexmap::{IndexMap, IndexSet};
use std::collections::{BTreeMap, VecDeque};

type Rules = IndexSet<Rule, DefaultHashBuilder>;

/// For each variable, the value that stands for each value that was merged away.
#[derive(Default)]
pub struct Merges(HashMap<VarId, BTreeMap<Value, Value>>);

impl Merges {
    pub fn stand_in(&self, var: VarId, value: Value) -> Value {
        self.0.get(&var).and_then(|merged| merged.get(&value)).copied().unwrap_or(value)
    }

    /// What stands for those of `values` that were merged away.
    pub fn stand_ins(&self, var: VarId, values: &Values) -> Values {
        self.0
            .get(&var)
            .into_iter()
            .flatten()
            .filter(|(value, _)| values.contains(**value))
            .map(|(_, stand_in)| *stand_in)
            .collect()
    }

    /// The values that some stand-ins stand for.
    pub fn members(&self, var: VarId, stand_ins: &Values) -> Values {
        let merged = self.0.get(&var).into_iter().flatten().filter(|(_, stand_in)| stand_ins.contains(**stand_in));
        stand_ins.union(&merged.map(|(value, _)| *value).collect())
    }

    fn record(&mut self, system: &mut System, var: VarId, new: &BTreeMap<Value, Value>) {
        let merged = self.0.entry(var).or_default();
        merged.values_mut().for_each(|stand_in| *stand_in = new.get(stand_in).copied().unwrap_or(*stand_in));
        merged.extend(new);
        system.domains[var] = system.domains[var].without(&new.keys().copied().collect());
        system.initial[var] = self.stand_in(var, system.initial[var]);
    }
}

pub fn merge(system: &mut System, budget: &Budget) -> Result<Merges, Stop> {
    const MOST_ROUNDS: Threshold = Threshold { usual: 5, tiny: 1 };
    let mut merges = Merges::default();
    for _ in 0..MOST_ROUNDS.get() {
        let implied = Implied::of(system, budget)?;
        system.rules.retain(|rule| implied.allows(rule));
        let mut has_merged = false;
        let told_apart = told_apart(system);
        for (var, walks) in free_walks(system, &implied) {
            let regions = regions(&told_apart[var], var, &walks, &implied, budget)?;
            has_merged |= !regions.is_empty();
            if !regions.is_empty() {
                merges.record(system, var, &regions.iter().map(|(value, member)| (*value, member.root)).collect());
                gather(system, var, &regions, &implied, budget)?;
                // Most rules are about to fall together, so the other variables are quicker done in the next round.
                if var == POSITION {
                    break;
                }
            }
        }
        simplify(system, &implied, budget)?;
        has_merged |= merge_look_alikes(system, &implied, &mut merges, budget)?;
        if !has_merged {
            break;
        }
    }
    Ok(merges)
}

/// A whole turn that changes one variable, and asks for nothing else but lasting facts.
struct Walk {
    from: Value,
    to: Value,
    doors: Vec<Lasting>,
}

fn free_walks(system: &System, implied: &Implied) -> BTreeMap<VarId, Vec<Walk>> {
    let mut walks: BTreeMap<VarId, Vec<Walk>> = BTreeMap::new();
    for rule in system.rules.iter().filter(|rule| system.phase_before(rule) == IDLE && system.label(rule).is_real()) {
        let mut changes = rule.changes();
        let (Some(&Clause { var, ref when, change: Change::To(to) }), None) = (changes.next(), changes.next()) else {
            continue;
        };
        let others = rule.clauses.iter().filter(|clause| clause.var != var && clause.var != system.phase);
        let door = |clause| implied.asked_by(clause);
        if let Some(doors) =
            others.map(door).collect::<Option<Vec<Lasting>>>().filter(|_| var != system.phase && implied.follows(var))
        {
            walks.entry(var).or_default().extend(when.iter().map(|from| Walk { from, to, doors: doors.clone() }));
        }
    }
    walks
}

/// For each variable, the tests of it that are made within a turn or after the end. There is no walking then, so a
/// region must be all on one side of each.
fn told_apart(system: &System) -> Vec<IndexSet<Values>> {
    let mut tests = vec![IndexSet::new(); system.domains.len()];
    for clause in system.rules.iter().filter(|rule| system.phase_before(rule) != IDLE).flat_map(|rule| &rule.clauses) {
        tests[clause.var].insert(clause.when.clone());
    }
    tests
}

/// A value that the player can always get from to `root`, and can get to from `root` just when `doors` hold.
struct Member {
    root: Value,
    doors: Vec<Lasting>,
}

fn regions(
    told_apart: &IndexSet<Values>,
    var: VarId,
    walks: &[Walk],
    implied: &Implied,
    budget: &Budget,
) -> Result<BTreeMap<Value, Member>, Stop> {
    let known = |value: Value| implied.by((var, value));
    let is_open = |walk: &Walk, at: Value| walk.doors.iter().all(|&door| implied.entails(var, &Values::one(at), door));
    let mut outward: HashMap<Value, Vec<&Walk>> = HashMap::new();
    let mut homeward: HashMap<Value, Vec<Value>> = HashMap::new();
    for walk in walks {
        let Some((before, after)) = known(walk.from).zip(known(walk.to)) else { continue };
        outward
            .entry(walk.from)
            .or_default()
            .extend((before.is_subset(after) && is_open(walk, walk.to)).then_some(walk));
        homeward.entry(walk.to).or_default().extend(is_open(walk, walk.from).then_some(walk.from));
    }
    let mut roots: Vec<Value> = outward.keys().copied().filter(|root| homeward.contains_key(root)).collect();
    if roots.is_empty() {
        return Ok(BTreeMap::new());
    }
    roots.sort_by_key(|&root| (known(root).map(|set| set.count_ones(..)), root));

    let (mut members, mut used) = (BTreeMap::new(), IndexSet::new());
    for root in roots {
        if !used.insert(root) {
            continue;
        }
        let (mut returning, mut todo) = (IndexSet::from([root]), vec![root]);
        while let Some(value) = todo.pop() {
            budget.tick()?;
            todo.extend(homeward.get(&value).into_iter().flatten().filter(|&&from| returning.insert(from)));
        }
        let (mut reached, mut queue) = (IndexSet::from([root]), VecDeque::from([(root, Vec::new())]));
        while let Some((value, doors)) = queue.pop_front() {
            budget.spend(1 + told_apart.len())?;
            for walk in outward
                .get(&value)
                .into_iter()
                .flatten()
                .filter(|walk| returning.contains(&walk.to) && reached.insert(walk.to))
            {
                let mut doors: Vec<Lasting> = doors.clone();
                doors.retain(|&earlier| {
                    !walk
                        .doors
                        .iter()
                        .map(|&door| &implied.lasting[door])
                        .any(|(var, open)| implied.entails(*var, open, earlier))
                });
                doors.extend(&walk.doors);
                doors.sort_unstable();
                queue.push_back((walk.to, doors));
            }
            if told_apart.iter().all(|values| values.contains(value) == values.contains(root)) && used.insert(value) {
                members.insert(value, Member { root, doors });
            }
        }
    }
    Ok(members)
}

/// Rewrites the rules for regions: a rule for a member becomes one for its root that asks for the member's doors.
fn gather(
    system: &mut System,
    var: VarId,
    members: &BTreeMap<Value, Member>,
    implied: &Implied,
    budget: &Budget,
) -> Result<(), Stop> {
    budget.spend(system.rules.len())?;
    let mut gathered = Rules::default();
    for mut rule in system.rules.extract_if(.., |rule| rule.clause(var).is_some()) {
        let at = rule.clauses.partition_point(|clause| clause.var < var);
        let when = std::mem::take(&mut rule.clauses[at].when);
        if let Change::To(value) = &mut rule.clauses[at].change {
            *value = members.get(value).map_or(*value, |member| member.root);
        }
        let mut roots_by_doors: BTreeMap<&[Lasting], Vec<Value>> = BTreeMap::new();
        for value in when.iter() {
            budget.tick()?;
            match members.get(&value) {
                Some(member) if when.contains(member.root) => {}
                Some(member) => roots_by_doors.entry(&member.doors).or_default().push(member.root),
                None => roots_by_doors.entry(&[]).or_default().push(value),
            }
        }
        for (doors, roots) in roots_by_doors {
            let mut rule = rule.clone();
            rule.clauses[at].when = roots.into_iter().collect();
            for (var, open) in doors.iter().map(|&door| &implied.lasting[door]) {
                let (var, when) = (*var, open.intersection(&system.domains[*var]));
                match rule.clauses.binary_search_by_key(&var, |clause| clause.var) {
                    Ok(at) => rule.clauses[at].when = rule.clauses[at].when.intersection(&when),
                    Err(at) => rule.clauses.insert(at, Clause { var, when, change: Change::Keep }),
                }
            }
            if rule.tidy(&system.domains, system.phase) {
                gathered.insert(rule);
            }
        }
    }
    system.rules.extend(gathered);
    Ok(())
}

/// Drops the tests that a rule's other tests imply, and the rules that a laxer one makes needless.
fn simplify(system: &mut System, implied: &Implied, budget: &Budget) -> Result<(), Stop> {
    const MOST_COMPARED: Threshold = Threshold { usual: 64, tiny: 1 };
    type Effects = (u32, Vec<(VarId, Change)>);
    let mut alike: IndexMap<Effects, Rules, DefaultHashBuilder> = IndexMap::default();
    for mut rule in std::mem::take(&mut system.rules) {
        budget.tick()?;
        for at in (0..rule.clauses.len()).rev() {
            let Clause { var, change, .. } = rule.clauses[at];
            let door = (change == Change::Keep && var != system.phase).then(|| implied.asked_by(&rule.clauses[at]));
            let Some(door) = door.flatten() else { continue };
            if rule.clauses.iter().any(|other| other.var != var && implied.entails(other.var, &other.when, door)) {
                rule.clauses.remove(at);
            }
        }
        alike
            .entry((rule.label, rule.changes().map(|clause| (clause.var, clause.change)).collect()))
            .or_default()
            .insert(rule);
    }
    for mut rules in alike.into_values() {
        rules.sort_by_key(|rule| rule.clauses.len());
        let first = system.rules.len();
        for rule in rules {
            if !system.rules[first..].iter().take(MOST_COMPARED.get()).any(|lax| lax.covers(&rule)) {
                system.rules.push(rule);
            }
        }
    }
    Ok(())
}

fn merge_look_alikes(
    system: &mut System,
    implied: &Implied,
    merges: &mut Merges,
    budget: &Budget,
) -> Result<bool, Stop> {
    let mut users: Vec<Vec<usize>> = vec![Vec::new(); system.domains.len()];
    for (index, rule) in system.rules.iter().enumerate() {
        rule.clauses.iter().for_each(|clause| users[clause.var].push(index));
    }
    let mut has_merged = false;
    for (var, users) in users.iter().enumerate().filter(|(var, _)| implied.follows(*var)) {
        if var == system.phase || system.domains[var].len() <= 2 {
            continue;
        }
        // A value is known by what can be done with it: the rules that allow it, less their test of it.
        let mut uses = Rules::default();
        let mut allowed: BTreeMap<Value, Vec<usize>> =
            system.domains[var].iter().map(|value| (value, Vec::new())).collect();
        for rule in users.iter().map(|&index| &system.rules[index]) {
            let mut rest = rule.clone();
            let Some(clause) = rest.clauses.iter_mut().find(|clause| clause.var == var) else { continue };
            let (when, (id, _)) = (std::mem::take(&mut clause.when), uses.insert_full(rest));
            budget.spend(when.len() as usize)?;
            when.iter().for_each(|value| allowed.entry(value).or_default().push(id));
        }
        let (mut firsts, mut new) = (HashMap::new(), BTreeMap::new());
        for (value, mut uses) in allowed {
            uses.sort_unstable();
            uses.dedup();
            let first = *firsts.entry(uses).or_insert(value);
            new.extend((first != value).then_some((value, first)));
        }
        if new.is_empty() {
            continue;
        }
        has_merged = true;
        merges.record(system, var, &new);
        for &index in users {
            let Some(clause) = system.rules[index].clauses.iter_mut().find(|clause| clause.var == var) else {
                continue;
            };
            let stand_in = |value: Value| new.get(&value).copied().unwrap_or(value);
            clause.when = clause.when.iter().map(stand_in).collect();
            if let Change::To(value) = &mut clause.change {
                *value = stand_in(*value);
            }
        }
    }
    system.rules.retain_mut(|rule| rule.tidy(&system.domains, system.phase));
    system.rules = std::mem::take(&mut system.rules).into_iter().collect::<Rules>().into_iter().collect();
    Ok(has_merged)
}
