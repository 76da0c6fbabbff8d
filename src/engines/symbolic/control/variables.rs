//! Chooses the control variables. Any choice is sound, and a good one lets a walk be silent.

use crate::base::budget::{Budget, Stop};
use crate::base::threshold::Threshold;
use crate::engines::symbolic::prune;
use crate::engines::symbolic::system::*;
use crate::model::program::*;
use hashbrown::HashMap;
use indexmap::IndexMap;
use std::collections::{BTreeMap, BTreeSet};

/// The longest countdown that is worth a class for each of its turns in each room.
pub const SHORT_COUNT: Threshold<u64> = Threshold { usual: 12, tiny: 3 };

type Vars = BTreeSet<VarId>;

struct Chooser<'c> {
    system: &'c System,
    essential: &'c [VarId],
    is_quiet: &'c [bool],
    can_be_control: Vec<bool>,
    /// The rules that go on from each phase within a turn.
    within: HashMap<Value, Vec<&'c Rule>>,
    /// What the rest of a turn must touch, from each phase.
    needs: HashMap<Value, Vars>,
    unavoidable: Tests,
}

/// Variables, each with the sets of values that it is tested for.
pub type Tests = BTreeMap<VarId, Vec<Values>>;

/// What a walk must consult or change on its way to the next turn, the most useful first. And the tests that no turn can
/// go round, of variables that cannot be control.
pub fn worth_folding(
    system: &System,
    signature: &Signature,
    essential: &[VarId],
    is_quiet: &[bool],
    budget: &Budget,
) -> Result<(Vec<VarId>, Tests), Stop> {
    let (mut within, mut walks) = (HashMap::new(), IndexMap::new());
    let mut uses: Vec<Vec<&Clause>> = vec![Vec::new(); system.domains.len()];
    for rule in system.rules.iter().filter(|rule| !system.label(rule).is_probe) {
        let rules: &mut Vec<&Rule> = match system.phase_before(rule) {
            IDLE if rule.changes().all(|clause| clause.var != POSITION) => continue,
            IDLE => walks.entry(system.label(rule).action).or_default(),
            phase => within.entry(phase).or_default(),
        };
        rules.push(rule);
        rule.clauses.iter().for_each(|clause| uses[clause.var].push(clause));
    }
    budget.spend(system.rules.len())?;
    let can_be_control = (0..uses.len()).map(|var| can_be_control(system, signature, var, &uses[var])).collect();
    let mut chooser = Chooser {
        system,
        essential,
        is_quiet,
        can_be_control,
        within,
        needs: HashMap::new(),
        unavoidable: Tests::new(),
    };

    // What is clear again when the turn ends costs next to nothing.
    let mut wanted: Vars = (0..signature.roles.len()).filter(|&var| signature.roles[var].is_temporary()).collect();
    wanted.extend(&system.fleeting);
    for rules in walks.values() {
        wanted.extend(side_effects(system, rules));
        for rule in rules {
            wanted.extend(chooser.needs(system.phase_after(rule), budget)?);
        }
    }
    let is_needed = wanted;
    let mut wanted = Vec::from_iter(
        is_needed.iter().copied().filter(|var| !essential.contains(var) && chooser.can_be_control[*var]),
    );
    let is_only_tested = |var: VarId| uses[var].iter().all(|clause| clause.change == Change::Keep);
    wanted.sort_by_key(|&var| (is_only_tested(var), system.domains[var].len().min(SHORT_COUNT.get())));
    chooser.unavoidable.retain(|var, _| is_needed.contains(var));
    Ok((wanted, chooser.unavoidable))
}

impl Chooser<'_> {
    /// It leaves out the variables that luck, or one who holds things back, can go round.
    fn needs(&mut self, phase: Value, budget: &Budget) -> Result<Vars, Stop> {
        if let Some(known) = self.needs.get(&phase) {
            return Ok(known.clone());
        }
        self.needs.insert(phase, Vars::new());
        let mut ways = Vec::new();
        for rule in self.within.get(&phase).cloned().unwrap_or_default() {
            let mut vars =
                stacker::maybe_grow(64 << 10, 1 << 20, || self.needs(self.system.phase_after(rule), budget))?;
            vars.extend(rule.clauses.iter().map(|clause| clause.var).filter(|var| !self.essential.contains(var)));
            budget.spend(1 + vars.len() / 8)?;
            ways.push((rule, vars));
        }
        let union = |ways: &[(&Rule, Vars)]| -> Vars { ways.iter().flat_map(|way| &way.1).copied().collect() };
        let mut worst_first = Vec::from_iter(union(&ways));
        worst_first.sort_by_key(|&var| (self.can_be_control[var], std::cmp::Reverse(self.system.domains[var].len())));
        for var in worst_first {
            let is_clear = |(rule, vars): &&(&Rule, Vars)| !vars.contains(&var) && self.is_quiet[rule.label as usize];
            let (clear, mut can_go_round) = (Vec::from_iter(ways.iter().filter(is_clear).map(|way| way.0)), true);
            for (rule, _) in ways.iter().filter(|way| way.1.contains(&var)) {
                can_go_round = can_go_round && prune::is_covered(rule.clauses.to_vec(), &clear, self.system, budget)?;
            }
            ways.retain(|way| !can_go_round || !way.1.contains(&var));
        }
        ways.retain(|way| self.system.phase_after(way.0) != ENDED);
        let needs = union(&ways);
        for &var in needs.iter().filter(|&&var| !self.can_be_control[var]) {
            let test = |way: &(&Rule, Vars)| {
                way.0.clause(var).filter(|own| own.change == Change::Keep).map(|own| own.when.clone())
            };
            if let Some(tests) = ways.iter().map(test).collect::<Option<Vec<Values>>>() {
                self.unavoidable.entry(var).or_default().extend(tests);
            }
        }
        self.needs.insert(phase, needs.clone());
        Ok(needs)
    }
}

/// The variables that one command's walks change, or that choose among those walks and bar none.
fn side_effects(system: &System, walks: &[&Rule]) -> Vec<VarId> {
    let mut uses: IndexMap<VarId, Vec<&Clause>> = IndexMap::new();
    walks.iter().flat_map(|rule| &rule.clauses).for_each(|clause| uses.entry(clause.var).or_default().push(clause));
    uses.retain(|var, clauses| {
        let allowed = Values::from_runs(clauses.iter().flat_map(|clause| clause.when.runs()).copied());
        clauses.iter().any(|clause| clause.change != Change::Keep) || system.domains[*var].is_subset(&allowed)
    });
    uses.into_keys().collect()
}

/// Given what walks and the stages of a turn do with it.
fn can_be_control(system: &System, signature: &Signature, var: VarId, clauses: &[&Clause]) -> bool {
    let (domain, role) = (&system.domains[var], signature.roles.get(var).copied());
    let changes: IndexMap<Change, &Values> = clauses.iter().map(|clause| (clause.change, &clause.when)).collect();
    let comes_back = |step: Value| {
        clauses.iter().any(|clause| match (clause.change, clause.when.bounds()) {
            (Change::To(new), Some((least, _))) if step > 0 => new < least,
            (Change::To(new), Some((_, most))) => new > most,
            (change, _) => matches!(change, Change::By(back) if back.signum() != step.signum()),
        })
    };
    let strides = Vec::from_iter(
        changes.keys().filter_map(|change| if let Change::By(step) = change { Some(*step) } else { None }),
    );
    match role {
        _ if clauses.is_empty() => false,
        Some(Role::Place) => !domain.contains(CARRIED),
        // A flag that is only ever raised here would double the configurations for nothing.
        Some(Role::Flag) => {
            changes.len() > 1 || changes.contains_key(&Change::Keep) || !changes.contains_key(&Change::To(1))
        }
        Some(Role::Temporary | Role::Selector) => true,
        _ => domain.len() <= SHORT_COUNT.get() || !strides.is_empty() && strides.into_iter().all(comes_back),
    }
}
