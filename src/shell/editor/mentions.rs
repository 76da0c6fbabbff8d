//! Finds every name in the syntax tree, and what it is the name of.

use crate::base::source::{Source, Span};
use crate::front::syntax::ast::*;
use crate::front::syntax::parameters_in;

/// Names that are spelled alike are the same only within one of these.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    /// Things, sets, values, conditions and graphs.
    Story,
    Functions,
    Blocks,
    Points,
    Endings,
    /// With the owner's name, or `None` after a parameter or a place, and for a set.
    Members(Option<String>),
    Nodes(Option<String>),
    /// With the place that declares it.
    Parameter(Span),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Room,
    Object,
    Set,
    Value,
    Constant,
    Condition,
    Graph,
    Node,
    Function,
    Block,
    Point,
    Ending,
    Member,
    Parameter,
    Action,
    Event,
    Keyword,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Declares(Sort),
    Uses,
    /// A word that need not be a name at all, such as the `lamp` of `(you, take, lamp)`.
    Echoes,
}

pub struct Found {
    pub name: Name,
    pub scope: Scope,
    pub role: Role,
}

pub fn find(decls: &[Decl], source: &Source) -> Vec<Found> {
    let set_of = |decl: &Decl| if let Decl::Set(set) = decl { Some(set.name.text.clone()) } else { None };
    let mut walk = Walk {
        source,
        found: Vec::new(),
        is_in_a_feature: false,
        bound: Vec::new(),
        sets: decls.iter().filter_map(set_of).collect(),
    };
    decls.iter().for_each(|decl| walk.declaration(decl));
    walk.found
}

struct Walk<'a> {
    source: &'a Source,
    found: Vec<Found>,
    is_in_a_feature: bool,
    sets: hashbrown::HashSet<String>,
    /// The parameters in force, innermost last.
    bound: Vec<&'a Name>,
}

fn owned_by(owner: &Name) -> Option<String> {
    (!owner.is_parameter()).then(|| owner.text.clone())
}

impl<'a> Walk<'a> {
    fn note(&mut self, name: &Name, scope: Scope, role: Role) {
        self.found.push(Found { name: name.clone(), scope, role });
    }

    fn declare(&mut self, name: &Name, scope: Scope, sort: Sort) {
        self.note(name, scope, Role::Declares(sort));
    }

    fn name(&mut self, name: &Name) {
        let declared = self.bound.iter().rfind(|parameter| parameter.text == name.text);
        self.note(name, declared.map_or(Scope::Story, |parameter| Scope::Parameter(parameter.span)), Role::Uses);
    }

    fn with(&mut self, parameters: impl IntoIterator<Item = &'a Name>, inside: impl FnOnce(&mut Self)) {
        let outer = self.bound.len();
        for parameter in parameters {
            // An action's headers all declare the same ones.
            if self.bound[outer..].iter().any(|earlier| earlier.text == parameter.text) {
                self.name(parameter);
            } else {
                self.declare(parameter, Scope::Parameter(parameter.span), Sort::Parameter);
                self.bound.push(parameter);
            }
        }
        inside(self);
        self.bound.truncate(outer);
    }

    fn declaration(&mut self, decl: &'a Decl) {
        match decl {
            Decl::Thing(Thing { is_room, name, place, members, .. }) => {
                self.declare(name, Scope::Story, if *is_room { Sort::Room } else { Sort::Object });
                place.iter().for_each(|place| self.name(place));
                members.iter().for_each(|member| self.member(name, member));
            }
            Decl::Graph { name, members } | Decl::Extension { name, members } => {
                let is_a_graph = matches!(decl, Decl::Graph { .. });
                self.note(name, Scope::Story, if is_a_graph { Role::Declares(Sort::Graph) } else { Role::Uses });
                members.iter().for_each(|member| self.member(name, member));
            }
            Decl::Constant { name, value } => {
                self.declare(name, Scope::Story, Sort::Constant);
                self.expr(value);
            }
            Decl::Title { .. } => {}
            Decl::Set(Set { name, items, is_enumeration }) => {
                self.declare(name, Scope::Story, Sort::Set);
                let role = if *is_enumeration { Role::Declares(Sort::Value) } else { Role::Uses };
                items.iter().for_each(|item| self.note(&item.name, Scope::Story, role));
            }
            Decl::Start { body, .. } | Decl::Hook { body, .. } => self.block(body),
            Decl::Action(action) => self.action(action),
            Decl::Rule(rule) => self.rule(rule),
            Decl::Script(Script { condition, body, .. }) => self.arm(Some(condition), body),
            Decl::Thread { condition, body, .. } => self.arm(condition.as_ref(), body),
            Decl::Point(point) => self.point(point),
            Decl::Director(settings) => {
                self.is_in_a_feature = true;
                settings.iter().flat_map(|setting| &setting.formula).for_each(|formula| self.expr(formula));
                self.is_in_a_feature = false;
            }
            Decl::Template(Template { name, parameters, body }) => {
                self.declare(name, Scope::Blocks, Sort::Block);
                // Its other names are found where it is written out.
                let is_its_own = |used: &Name| parameters.iter().any(|parameter| parameter.text == used.text);
                let used = parameters_in(self.source, *body).into_iter().filter(is_its_own);
                self.with(parameters, |walk| used.for_each(|used| walk.name(&used)));
            }
            Decl::Use(used) => self.note(&used.name, Scope::Blocks, Role::Uses),
            Decl::Words(rules) => {
                for rule in rules {
                    let WordRule::Synonyms { keyword, words } = rule else { continue };
                    let nouns = words.iter().filter(|_| keyword.text == "noun");
                    nouns.for_each(|word| self.note(word, Scope::Story, Role::Echoes));
                }
            }
            Decl::Function(Function { name, parameters, body }) => {
                self.declare(name, Scope::Functions, Sort::Function);
                self.with(parameters, |walk| walk.block(body));
            }
            Decl::Condition(condition) => {
                self.declare(&condition.name, Scope::Story, Sort::Condition);
                self.with(&condition.parameters, |walk| walk.expr(&condition.body));
            }
            Decl::Ending { name, .. } => self.declare(name, Scope::Endings, Sort::Ending),
            Decl::Assertion { claim, text, .. } => {
                self.claim(claim);
                self.text(text.as_ref());
            }
        }
    }

    fn member(&mut self, owner: &Name, member: &'a Member) {
        let is_one_thing = !self.sets.contains(&owner.text);
        let own = || Scope::Members(owned_by(owner).filter(|_| is_one_thing));
        match member {
            Member::Description(text) => self.text(Some(text)),
            Member::States(all) => all.iter().for_each(|(name, _)| self.declare(name, own(), Sort::Member)),
            Member::Timelines(all) => {
                for Timeline { name, length, .. } in all {
                    self.declare(name, own(), Sort::Member);
                    self.expr(length);
                }
            }
            Member::Counters { counters, .. } => {
                for Counter { name, min, max, first, .. } in counters {
                    self.declare(name, own(), Sort::Member);
                    first.iter().chain([min, max]).for_each(|amount| self.expr(amount));
                }
            }
            Member::Choices(choices) => {
                for Choice { name, enumeration, first } in choices {
                    self.declare(name, own(), Sort::Member);
                    first.iter().chain([enumeration]).for_each(|name| self.name(name));
                }
            }
            Member::Action(action) => self.action(action),
            Member::Rule(rule) => self.rule(rule),
            Member::Hook { body, .. } | Member::With { body, .. } => self.block(body),
            Member::Script(Script { condition, body, .. }) => self.arm(Some(condition), body),
            Member::Global(_, inner) => self.member(owner, inner),
            Member::Node(node) => {
                self.declare(&node.name, Scope::Nodes(owned_by(owner)), Sort::Node);
                node.members.iter().for_each(|inner| self.member(owner, inner));
            }
            Member::Bound { condition, text, .. } => {
                self.expr(condition);
                self.text(text.as_ref());
            }
            Member::Storyboard { .. } => {}
        }
    }

    fn point(&mut self, Point { name, condition, notes }: &'a Point) {
        self.declare(name, Scope::Points, Sort::Point);
        self.expr(condition);
        for (word, labels) in notes {
            for label in labels {
                match word.text.as_str() {
                    "motive" => self.note(label, Scope::Points, Role::Uses),
                    "place" => self.note(label, Scope::Story, Role::Echoes),
                    _ => {}
                }
            }
        }
    }

    fn claim(&mut self, claim: &'a Claim) {
        match claim {
            Claim::Always(only) | Claim::Never(only) | Claim::Reachable(only) => self.expr(only),
            Claim::Whenever { given, reachable } => [given, reachable].into_iter().for_each(|expr| self.expr(expr)),
            Claim::Eventually { given, condition, .. } => given.iter().chain([condition]).for_each(|e| self.expr(e)),
            Claim::Repeatable { command, .. } | Claim::Without { command, .. } => {
                self.headed(std::slice::from_ref(command), &[])
            }
            Claim::Limit { actors: Some(Header { subject, words, .. }), .. } => {
                let fixed = |word: &'a Word| if let Word::Fixed(name) = word { Some(name) } else { None };
                words.iter().filter_map(fixed).chain([subject]).for_each(|actor| self.name(actor));
            }
            Claim::NeverStuck(_) | Claim::Limit { .. } => {}
        }
    }

    fn action(&mut self, action: &'a Action) {
        self.headed(&action.headers, &action.body);
        for remark in &action.remarks {
            if let Remark::Aim(_, point) = remark {
                self.note(point, Scope::Points, Role::Uses);
            }
        }
    }

    fn rule(&mut self, rule: &'a Rule) {
        self.headed(&rule.headers, &rule.body);
        self.headed(&rule.exceptions, &[]);
    }

    fn headed(&mut self, headers: &'a [Header], body: &'a [Stmt]) {
        let mut parameters = Vec::new();
        for Header { subject, words, .. } in headers {
            self.note(subject, Scope::Story, Role::Echoes);
            for (place, word) in words.iter().enumerate() {
                match word {
                    Word::Fixed(word) if place > 0 => self.note(word, Scope::Story, Role::Echoes),
                    Word::Each { set, parameter } => {
                        self.name(set);
                        parameters.push(parameter);
                    }
                    _ => {}
                }
            }
        }
        self.with(parameters, |walk| walk.block(body));
    }

    fn arm(&mut self, condition: Option<&'a Expr>, body: &'a [Stmt]) {
        condition.into_iter().for_each(|condition| self.expr(condition));
        self.block(body);
    }

    fn block(&mut self, block: &'a [Stmt]) {
        for stmt in block {
            match &stmt.kind {
                StmtKind::Say(text) => self.text(Some(text)),
                StmtKind::Flag { field, .. } | StmtKind::Control { timeline: field, .. } => self.field(field),
                StmtKind::Move { thing, from, to } => from.iter().chain([thing, to]).for_each(|e| self.expr(e)),
                StmtKind::Assign { field, value, .. } => {
                    self.field(field);
                    self.expr(value);
                }
                StmtKind::If { arms, otherwise } => {
                    arms.iter().for_each(|(condition, body)| self.arm(Some(condition), body));
                    self.block(otherwise);
                }
                StmtKind::For { set, parameter, body } => {
                    self.name(set);
                    self.with([parameter], |walk| walk.block(body));
                }
                StmtKind::Pick { set, parameter, filter, body, otherwise } => {
                    self.name(set);
                    self.with([parameter], |walk| walk.arm(filter.as_ref(), body));
                    self.block(otherwise);
                }
                StmtKind::Once { then, otherwise } => {
                    [then, otherwise].into_iter().for_each(|branch| self.block(branch))
                }
                StmtKind::Chance { percent, then, otherwise } => {
                    self.arm(Some(percent), then);
                    self.block(otherwise);
                }
                StmtKind::Call { name, arguments } => {
                    self.note(name, Scope::Functions, Role::Uses);
                    arguments.iter().for_each(|argument| self.expr(argument));
                }
                StmtKind::Require { condition, text }
                | StmtKind::Assert { condition, text }
                | StmtKind::Describe { thing: condition, otherwise: text } => {
                    self.expr(condition);
                    self.text(text.as_ref());
                }
                StmtKind::Becomes { graph, node } => {
                    self.name(graph);
                    self.note(node, Scope::Nodes(owned_by(graph)), Role::Uses);
                }
                StmtKind::Stop | StmtKind::TooDeep => {}
            }
        }
    }

    fn expr(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Name(name) => self.name(name),
            ExprKind::Field(field) => self.field(field),
            ExprKind::Count { set, place } | ExprKind::In { set, member: place } => {
                self.name(set);
                self.expr(place);
            }
            ExprKind::Each { set, parameter, condition, .. } => {
                self.name(set);
                self.with([parameter], |walk| walk.expr(condition));
            }
            ExprKind::Call { name, arguments } => {
                self.name(name);
                arguments.iter().for_each(|argument| self.expr(argument));
            }
            ExprKind::Is { subject, state, .. } => {
                self.expr(subject);
                match &subject.kind {
                    ExprKind::Name(graph) => self.note(state, Scope::Nodes(owned_by(graph)), Role::Uses),
                    _ => self.note(state, Scope::Story, Role::Echoes),
                }
            }
            other => other.operands().into_iter().for_each(|operand| self.expr(operand)),
        }
    }

    fn field(&mut self, field: &'a Field) {
        match &field.owner.kind {
            ExprKind::Name(owner) => self.member_of(owner, &field.name),
            _ => {
                self.expr(&field.owner);
                self.note(&field.name, Scope::Members(None), Role::Uses);
            }
        }
    }

    fn member_of(&mut self, owner: &Name, member: &Name) {
        if self.is_in_a_feature && matches!(member.text.as_str(), "happened" | "order") {
            return self.note(owner, Scope::Points, Role::Uses);
        }
        self.name(owner);
        let scope = if owner.text == "game" { Scope::Endings } else { Scope::Members(owned_by(owner)) };
        self.note(member, scope, Role::Uses);
    }

    fn text(&mut self, text: Option<&'a Text>) {
        text.into_iter().for_each(|text| self.parts(&text.parts));
    }

    fn parts(&mut self, parts: &'a [TextPart]) {
        for part in parts {
            match part {
                TextPart::Fill(shown) | TextPart::Definite { thing: shown, .. } => self.expr(shown),
                TextPart::If(condition, texts) => {
                    self.expr(condition);
                    texts.iter().for_each(|text| self.parts(text));
                }
                TextPart::Cycle(_, texts) => texts.iter().for_each(|text| self.parts(text)),
                TextPart::Plain(_) | TextPart::AnyWords => {}
            }
        }
    }
}
