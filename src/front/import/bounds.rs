//! Finds how many tokens each place of a net can hold, since a story's counters need bounds.

use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::words::{counted, grouped, short_list};
use crate::model::plain_net::{PlainNet, Tokens};
use indexmap::IndexMap;

pub struct Bounds {
    pub most: Vec<Tokens>,
    pub remark: Option<String>,
}

/// The bound of each place: the one `given`, or else the most that it is seen to hold. Play stops at a marking that
/// `is_final`.
pub fn of(net: &PlainNet, given: Option<Tokens>, is_final: impl Fn(&[Tokens]) -> bool) -> Result<Bounds, Diagnostic> {
    let Survey { most, is_whole, pump } = Survey::of(net, is_final);
    let (fullest, highest) = most.iter().copied().enumerate().max_by_key(|place| place.1).unwrap_or_default();
    let checked = "A turn that would pass a bound is a fault, which `nfg check` reports.";
    match (given, pump) {
        (Some(given), _) if given > limits::TOKENS => Err(too_many("the bound is")),
        (Some(given), pump) => {
            if let Some((name, tokens)) = net.places.iter().find(|place| place.1 > given) {
                return Err(Diagnostic::error(format!(
                    "`{name}` begins with {tokens} tokens, which is over the bound"
                )));
            }
            let passed = pump.map(|pump| pump.0).or((highest > given).then_some(fullest));
            let remark = passed.map(|place| format!("The bound is too small for `{}`. {checked}", net.places[place].0));
            Ok(Bounds { most: vec![given; most.len()], remark })
        }
        (None, Some((place, round))) => Err(Diagnostic::error(format!(
            "there is no bound to `{}`: it grows each time round {}",
            net.places[place].0,
            short_list(
                &round.iter().map(|&step| format!("`{}`", net.transitions[step].name)).collect::<Vec<_>>(),
                5,
                "and"
            )
        ))
        .help(format!("give one with --bound. {checked}"))),
        _ if highest > limits::TOKENS => Err(too_many(&format!("`{}` can hold", net.places[fullest].0))),
        _ if is_whole => Ok(Bounds { most, remark: None }),
        _ => {
            let bound = highest.max(1);
            let remark = format!(
                "The markings are too many to list here, so the bound of {} is only the most that was seen; --bound \
                 sets another. {checked}",
                counted(bound as usize, "token")
            );
            Ok(Bounds { most: vec![bound; most.len()], remark: Some(remark) })
        }
    }
}

pub fn too_many(subject: &str) -> Diagnostic {
    Diagnostic::error(format!("{subject} more than the limit of {} tokens", grouped(limits::TOKENS)))
}

struct Survey {
    most: Vec<Tokens>,
    is_whole: bool,
    /// A place, and transitions that can go on adding to it for ever.
    pump: Option<(usize, Vec<usize>)>,
}

/// Each marking, with the one before it and the transition between them.
type Markings = IndexMap<Vec<Tokens>, Option<(usize, usize)>>;

impl Survey {
    /// Goes depth first, since a place fills up only after a long run.
    fn of(net: &PlainNet, is_final: impl Fn(&[Tokens]) -> bool) -> Survey {
        const MOST_WORK: usize = 200_000_000;
        const MOST_BYTES: usize = 256 << 20;
        let mut survey = Survey { most: net.first_marking(), is_whole: false, pump: None };
        let mut markings = Markings::from([(net.first_marking(), None)]);
        let (mut todo, mut work, width) = (vec![0], 0, net.places.len() + 8);
        for expanded in 0.. {
            let Some(from) = todo.pop() else { break };
            // Looking back is costly, so after the first few markings it is done only now and then.
            if survey.pump.is_none() && (expanded < LONGEST_PUMP / 4 || expanded % LONGEST_PUMP == 0) {
                survey.pump = pump(&markings, from);
            }
            let marking = markings.get_index(from).map(|entry| entry.0.clone()).unwrap_or_default();
            let goes_on = !is_final(&marking);
            work += net.transitions.len();
            for (step, transition) in net.transitions.iter().enumerate().filter(|_| goes_on) {
                let Some(next) = transition.fire(&marking) else { continue };
                work += if survey.pump.is_some() { 100 * width } else { width };
                if work > MOST_WORK || markings.len() * width * size_of::<Tokens>() > MOST_BYTES {
                    return survey;
                } else if !markings.contains_key(&next) {
                    survey.most.iter_mut().zip(&next).for_each(|(most, now)| *most = (*most).max(*now));
                    todo.push(markings.insert_full(next, Some((from, step))).0);
                }
            }
        }
        // Reaching the goal may put an end to what could otherwise go on for ever.
        Survey { is_whole: true, pump: None, ..survey }
    }
}

const LONGEST_PUMP: usize = 1000;

/// A marking that has all that an earlier one on the way to it had, and more, can be got to again with more still.
fn pump(markings: &Markings, last: usize) -> Option<(usize, Vec<usize>)> {
    let ((now, mut link), mut round) = (markings.get_index(last)?, Vec::new());
    while let Some((earlier, step)) = link.filter(|_| round.len() < LONGEST_PUMP) {
        let before;
        (before, link) = markings.get_index(earlier)?;
        round.push(step);
        if before.iter().zip(now).all(|(before, now)| before <= now) {
            round.reverse();
            return Some(((0..now.len()).find(|&place| before[place] < now[place])?, round));
        }
    }
    None
}
