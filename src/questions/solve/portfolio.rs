//! Runs the searches that a question needs side by side, in rounds of counted work so that the result never
//! depends on the clock.

use super::{Engine, Question, Shortcuts, Solution, Verdict};
use crate::base::budget::{Budget, Stop};
use crate::engines::search::{
    Better, Breadth, Clocks, End, FfHeuristic, Greedy, Packed, Route, Space, likeliest, trim,
};
use crate::engines::shortest::Shortest;
use crate::engines::symbolic;
use crate::model::Task;

/// States in one round, which takes about as long as a round of the greedy search.
const BREADTH_STEPS: usize = 10_000;
const SHORTEST_STEPS: usize = 4_000;
/// What A* may spend on its rules when a proof is wanted; and, when none is, on all its work and on the proof.
const STEPS_FOR_RULES: u64 = 1 << 22;
const STEPS_FOR_A_SHORT_TRY: u64 = 1 << 23;
const STATES_FOR_A_QUICK_PROOF: usize = 300;
/// The symbolic engine cannot be paused. It is started afresh after this many rounds and each time that the rounds
/// have grown by this factor.
const SYMBOLIC_EVERY: u64 = 4;

pub struct Portfolio<'a, S> {
    space: &'a S,
    task: &'a Task<'a>,
    question: &'a Question<'a>,
    budget: &'a Budget<'a>,
    /// Proofs go here as they are made.
    solution: &'a mut Solution,
    greedy: Option<(Greedy<'a>, &'a Packed)>,
    breadth: Option<Breadth<'a>>,
    shortest: Option<Shortest<'a>>,
    /// Whether some engine has shown that there is a win, and whether another has then denied it.
    is_known_winnable: bool,
    pub disagrees: bool,
    only_searches: bool,
    trimming: u64,
    pub best: Option<Route>,
}

impl<'a, S: Space> Portfolio<'a, S> {
    pub fn new(
        space: &'a S,
        task: &'a Task,
        question: &'a Question,
        Shortcuts { only_searches, trimming }: Shortcuts,
        solution: &'a mut Solution,
        budget: &'a Budget,
    ) -> Self {
        Portfolio {
            space,
            task,
            question,
            budget,
            solution,
            greedy: None,
            breadth: None,
            shortest: None,
            is_known_winnable: false,
            disagrees: false,
            only_searches,
            trimming,
            best: None,
        }
    }

    /// `heuristic_space` is the portfolio's own space, if the heuristic is to be used on it.
    pub fn run(&mut self, heuristic_space: Option<&'a Packed>) -> Result<(), Stop> {
        if self.question.engine == Engine::Symbolic {
            self.decide_symbolically(u64::MAX)?;
            return if self.is_over() { Ok(()) } else { self.shorten_symbolically(u64::MAX) };
        }
        let wants_a_proof = self.question.shortest || self.question.max_depth.is_some();
        match heuristic_space {
            Some(space) if wants_a_proof => {
                self.shortest = Shortest::new(space, self.task, STEPS_FOR_RULES, self.budget)?.map(Shortest::thorough);
                self.budget.attempt(STEPS_FOR_A_SHORT_TRY, |share| self.hurry(share))?;
                self.advance_to_the_shortest(SHORTEST_STEPS, self.budget)?;
            }
            // In a plain story, a short win is found sooner than another can be trimmed.
            Some(space) if self.task.chances().is_empty() => {
                self.budget.attempt(STEPS_FOR_A_SHORT_TRY, |share| {
                    self.shortest = Shortest::new(space, self.task, STEPS_FOR_RULES / 16, share)?;
                    self.hurry(share)?;
                    if self.best.is_none() && self.solution.at_least > STATES_FOR_A_QUICK_PROOF {
                        return Ok(());
                    }
                    self.advance_to_the_shortest(STATES_FOR_A_QUICK_PROOF, share)
                })?;
                self.shortest = None;
                if let Some(route) = self.best.take() {
                    self.take_win(space, route);
                }
            }
            _ => {}
        }
        if let Some(space) = heuristic_space.filter(|_| !self.is_over() && self.best.is_none()) {
            let estimator = FfHeuristic::new(self.task, self.budget)?;
            self.greedy = estimator.map(|estimator| (Greedy::new(space, self.task, estimator), space));
        }
        if !self.is_over() && self.shortest.is_none() && (wants_a_proof || self.greedy.is_none()) {
            self.breadth = Some(Breadth::new(self.space, self.question.max_depth));
        }
        let (mut rounds, mut next_attempt) = (0, SYMBOLIC_EVERY);
        while !self.is_over() {
            self.advance_greedily()?;
            self.advance_to_the_shortest(SHORTEST_STEPS, self.budget)?;
            self.advance_evenly()?;
            rounds += 1;
            if heuristic_space.is_some() && rounds == next_attempt {
                next_attempt *= SYMBOLIC_EVERY;
                self.attempt_symbolically(self.symbolic_steps() * rounds)?;
            }
        }
        Ok(())
    }

    /// Goes on from the best route to one whose luck is proved to be the likeliest.
    pub fn make_likeliest(&mut self, space: &Packed) -> Result<(), Stop> {
        (self.greedy, self.breadth) = (None, None);
        let Some(best) = &mut self.best else { return Ok(()) };
        best.is_likeliest = true;
        if let Some(likelier) = likeliest(space, self.task, best, &mut self.solution.stats, self.budget)? {
            *best = likelier;
        }
        self.solution.likeliest = true;
        Ok(())
    }

    /// The symbolic engine's steps for each round so far. It is at its best on shortest paths, and at its worst with
    /// a long clock.
    fn symbolic_steps(&self) -> u64 {
        match (self.is_proving(), Clocks::of(self.task).is_empty()) {
            (true, _) => 1 << 18,
            (false, true) => 1 << 16,
            (false, false) => 1 << 13,
        }
    }

    fn is_proving(&self) -> bool {
        self.breadth.is_some() || self.shortest.is_some()
    }

    /// Whether there is proved to be no win, or none shorter than the best.
    fn is_settled(&self) -> bool {
        let is_shortest = |route: &Route| route.actions.len() <= self.solution.at_least;
        self.solution.verdict == Verdict::Unwinnable || self.best.as_ref().is_some_and(is_shortest)
    }

    fn is_over(&self) -> bool {
        self.is_settled() || self.best.is_some() && !self.question.shortest
    }

    fn bytes(&self) -> usize {
        self.greedy.as_ref().map_or(0, |(search, _)| search.bytes())
            + self.breadth.as_ref().map_or(0, Breadth::bytes)
            + self.shortest.as_ref().map_or(0, Shortest::bytes)
    }

    /// Takes in the end of an exact search: a shortest route, or the proof that there is none.
    fn settle(&mut self, shortest: Option<Route>) {
        self.disagrees |= shortest.is_none() && self.is_known_winnable;
        self.solution.at_least = shortest.as_ref().map_or(0, |route| route.actions.len());
        self.solution.verdict = if shortest.is_some() { self.solution.verdict } else { Verdict::Unwinnable };
        self.best = shortest;
    }

    fn advance_greedily(&mut self) -> Result<(), Stop> {
        let Some((mut search, space)) = self.greedy.take() else { return Ok(()) };
        match search.advance(self.bytes(), &mut self.solution.stats, self.budget)? {
            None => self.greedy = Some((search, space)),
            Some(End::Exhausted) => self.settle(None),
            Some(End::Found(route)) => self.take_win(space, route),
        }
        Ok(())
    }

    /// Keeps a win that may not be the shortest, and trims it unless it is known to be within a tenth of that.
    fn take_win(&mut self, space: &Packed, mut route: Route) {
        if 10 * route.actions.len() > 11 * self.solution.at_least {
            let better = if self.question.likeliest { Better::Likelier } else { Better::Shorter };
            route = trim(space, self.task, route, better, self.trimming, self.budget);
        }
        self.keep(route);
    }

    fn keep(&mut self, route: Route) {
        self.is_known_winnable = true;
        if self.question.max_depth.is_none_or(|most| route.actions.len() <= most) {
            self.best = Some(route);
        }
    }

    fn hurry(&mut self, budget: &Budget) -> Result<(), Stop> {
        let Some(search) = &mut self.shortest else { return Ok(()) };
        let route = search.hurry(&mut self.solution.stats, budget)?;
        self.solution.at_least = self.solution.at_least.max(search.at_least);
        if let Some(route) = route {
            self.keep(route);
        }
        Ok(())
    }

    fn advance_to_the_shortest(&mut self, steps: usize, budget: &Budget) -> Result<(), Stop> {
        let Some(mut search) = self.shortest.take().filter(|_| !self.is_settled()) else { return Ok(()) };
        let too_deep = self.question.max_depth.map_or(usize::MAX, |most| most.saturating_add(1));
        let too_long = self.best.as_ref().map_or(too_deep, |route| route.actions.len());
        let end = search.advance(steps, too_long, self.bytes(), &mut self.solution.stats, budget);
        self.solution.at_least = self.solution.at_least.max(search.at_least.min(too_long));
        match end? {
            None if search.at_least >= too_deep && self.best.is_none() => return Err(Stop::Depth),
            None => self.shortest = Some(search),
            Some(End::Exhausted) => self.settle(None),
            Some(End::Found(route)) => self.settle(Some(route)),
        }
        Ok(())
    }

    fn advance_evenly(&mut self) -> Result<(), Stop> {
        let Some(mut search) = self.breadth.take().filter(|_| !self.is_over()) else { return Ok(()) };
        let end = search.advance(self.space, BREADTH_STEPS, self.bytes(), &mut self.solution.stats, self.budget);
        self.solution.at_least = self.solution.at_least.max(search.depth_cleared());
        match end? {
            None => self.breadth = Some(search),
            Some(End::Exhausted) => self.settle(None),
            Some(End::Found(route)) => self.settle(Some(route)),
        }
        Ok(())
    }

    /// Running out of its share is no failure: the others go on.
    fn attempt_symbolically(&mut self, steps: u64) -> Result<(), Stop> {
        let mut attempt = Ok(());
        if !self.is_over() && !self.is_known_winnable && !self.only_searches {
            attempt = self.decide_symbolically(steps);
        }
        if !self.is_over() && self.is_proving() {
            attempt = self.shorten_symbolically(steps);
        }
        if attempt == Err(Stop::Depth) { attempt } else { self.budget.look() }
    }

    fn decide_symbolically(&mut self, steps: u64) -> Result<(), Stop> {
        self.is_known_winnable = symbolic::reaches_goal(self.task, self.budget.share(steps).beside(self.bytes()))?;
        if !self.is_known_winnable {
            self.settle(None);
        }
        Ok(())
    }

    fn shorten_symbolically(&mut self, steps: u64) -> Result<(), Stop> {
        let share = self.budget.share(steps).beside(self.bytes());
        let states = symbolic::shortest_route(self.task, self.question.max_depth, &mut self.solution.at_least, share)?;
        let route = states.map(|states| Route::through(&states, self.space, self.budget)).transpose()?;
        self.settle(route);
        Ok(())
    }
}
