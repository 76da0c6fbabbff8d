//! Graphs, scripts and timelines as the manual tells them: every script is looked at after every result.

use super::*;

/// A member of a thing, a graph or a node.
pub struct Scene<'a> {
    pub owner: &'a str,
    /// The nodes around it, outermost first. A node's own scene has the node last.
    pub path: Vec<&'a str>,
    pub member: &'a Member,
    is_global: bool,
    decl: &'a Decl,
}

impl<'a> Scene<'a> {
    pub fn of_a_thing(decl: &'a Decl, owner: &'a str, member: &'a Member) -> Scene<'a> {
        Scene { owner, path: Vec::new(), member, is_global: false, decl }
    }
}

pub fn scenes(decls: &[Decl]) -> Vec<Scene<'_>> {
    fn add<'a>(decl: &'a Decl, owner: &'a str, path: &[&'a str], members: &'a [Member], out: &mut Vec<Scene<'a>>) {
        for member in members {
            let mut scene = Scene { owner, path: path.to_vec(), member, is_global: false, decl };
            match member {
                Member::Global(_, member) => out.push(Scene { member, is_global: true, ..scene }),
                Member::Node(node) => {
                    scene.path.push(&node.name.text);
                    let path = scene.path.clone();
                    out.push(scene);
                    add(decl, owner, &path, &node.members, out);
                }
                _ => out.push(scene),
            }
        }
    }
    let mut scenes = Vec::new();
    for decl in decls {
        if let Decl::Graph { name, members } | Decl::Thing(Thing { name, members, .. }) = decl {
            add(decl, &name.text, &[], members, &mut scenes);
        }
    }
    scenes
}

impl<'a> Oracle<'a> {
    fn nodes(&self) -> impl Iterator<Item = &Scene<'a>> {
        self.scenes.iter().filter(|scene| matches!(scene.member, Member::Node(_)))
    }

    pub fn active(&self, graph: &str, world: &World) -> &[&'a str] {
        let is_current = |node: &&Scene| node.owner == graph && node.path.last() == Some(&world.nodes[graph].as_str());
        &self.nodes().find(is_current).unwrap().path
    }

    pub fn is_on(&self, Scene { owner, path, is_global, .. }: &Scene, world: &World) -> bool {
        path.is_empty()
            || if *is_global { self.active(owner, world).starts_with(path) } else { self.active(owner, world) == path }
    }

    pub fn pace<'w>(&self, timeline: &str, world: &'w World) -> &'w str {
        let is_over =
            self.counters().iter().any(|counter| counter.0 == timeline && counter.2 == world.fields[timeline]);
        if is_over { "over" } else { &world.paces[timeline] }
    }

    pub fn is_counting(&self, timeline: &str, world: &World) -> bool {
        let declares = |scene: &&Scene| matches!(scene.member, Member::Timelines(all) if all.iter().any(|own| format!("{}.{}", scene.owner, own.name.text) == timeline));
        self.scenes
            .iter()
            .find(declares)
            .is_some_and(|scene| self.is_on(scene, world) && self.pace(timeline, world) == "running")
    }

    /// The `when` scripts that listen and whose conditions hold, in the order of the text.
    fn matched(&self, world: &World) -> Vec<(&'a Script, Option<&Scene<'a>>)> {
        let mut scripts = Vec::new();
        for decl in self.decls {
            if let Decl::Script(script) = decl {
                scripts.push((script, None));
            }
            for scene in self.scenes.iter().filter(|scene| std::ptr::eq(scene.decl, decl)) {
                let is_here = !matches!(decl, Decl::Thing(_)) || world.places["you"] == scene.owner;
                match scene.member {
                    Member::Script(script) if is_here && self.is_on(scene, world) => {
                        scripts.push((script, Some(scene)))
                    }
                    _ => {}
                }
            }
        }
        scripts.retain(|(script, _)| self.holds(&script.condition, world));
        scripts
    }

    pub fn commands(&self, world: &World) -> Commands<'a> {
        let mut layers = Vec::new();
        let graphs: indexmap::IndexSet<&str> = self.nodes().map(|node| node.owner).collect();
        for graph in graphs {
            for depth in (1..=self.active(graph, world).len()).rev() {
                let scenes = self
                    .scenes
                    .iter()
                    .filter(|scene| scene.owner == graph && scene.path.len() == depth && self.is_on(scene, world));
                layers.push(self.scope(
                    scenes.filter_map(
                        |scene| if let Member::Action(action) = scene.member { Some(action) } else { None },
                    ),
                ));
            }
        }
        layers.push(self.commands_of_room(&world.places["you"]));
        let meaning = |command: &String| {
            let (mut rank, mut meaning) =
                layers.iter().enumerate().find_map(|(rank, layer)| Some((rank, layer.get(command)?))).unwrap();
            loop {
                let spellings =
                    || layers[rank].iter().filter(|(_, same)| same.is(meaning)).map(|(spelling, _)| spelling);
                let mut stronger = layers[..rank].iter().enumerate();
                match stronger
                    .find_map(|(rank, layer)| Some((rank, spellings().find_map(|spelling| layer.get(spelling))?)))
                {
                    Some(replacer) => (rank, meaning) = replacer,
                    None => return (command.clone(), meaning.clone()),
                }
            }
        };
        layers.iter().flat_map(|layer| layer.keys()).map(meaning).collect()
    }
}

impl<'a> Run<'a> {
    fn queue(&mut self, span: Span, body: &'a Block) {
        if self.queue.iter().all(|waiting| waiting.0 != span) {
            self.queue.push_back((span, body));
        }
    }

    pub(super) fn wake(&mut self, before: &World) {
        let (oracle, was) = (self.oracle, self.oracle.matched(before));
        let mut woken = oracle.matched(&self.world);
        woken.retain(|(script, _)| was.iter().all(|(earlier, _)| earlier.span != script.span));
        let is_of_the_new_node = |scene: &Scene| {
            !scene.path.is_empty()
                && oracle.active(scene.owner, &self.world) == scene.path
                && oracle.active(scene.owner, before) != scene.path
        };
        woken.sort_by_key(|(_, scene)| !scene.is_some_and(is_of_the_new_node));
        woken.into_iter().for_each(|(script, _)| self.queue(script.span, &script.body));
    }

    pub(super) fn wake_all_that_hold(&mut self) {
        self.oracle.matched(&self.world).into_iter().for_each(|(script, _)| self.queue(script.span, &script.body));
    }

    fn enter(&mut self, graph: &str, path: &[&str]) {
        let own = || self.oracle.scenes.iter().filter(|scene| scene.owner == graph && scene.path == path);
        let withs =
            own().filter_map(
                |scene| if let Member::With { span, body } = scene.member { Some((*span, body)) } else { None },
            );
        let entries = own().filter_map(|scene| {
            if let Member::Hook { span, body, .. } = scene.member { Some((*span, body)) } else { None }
        });
        withs.chain(entries).collect::<Vec<_>>().into_iter().for_each(|(span, body)| self.queue(span, body));
    }

    pub(super) fn enter_first_nodes(&mut self) {
        for node in self.oracle.nodes() {
            if !self.world.nodes.contains_key(node.owner) {
                self.world.nodes.insert(node.owner.into(), node.path[0].into());
                self.enter(node.owner, &node.path);
            }
        }
    }

    pub(super) fn becomes(&mut self, graph: &str, node: &str) {
        let (oracle, before) = (self.oracle, self.world.clone());
        if self.world.nodes.insert(graph.into(), node.into()).as_deref() == Some(node) {
            return;
        }
        let (was, now) = (oracle.active(graph, &before), oracle.active(graph, &self.world));
        for scene in oracle.scenes.iter().filter(|scene| scene.owner == graph) {
            if was.starts_with(&scene.path) && !now.starts_with(&scene.path) {
                oracle.reset(scene, &mut self.world);
            }
        }
        for path in (1..=now.len()).map(|depth| &now[..depth]).filter(|path| *path == now || !was.starts_with(path)) {
            self.enter(graph, path);
        }
        self.wake(&before);
    }

    pub(super) fn control(&mut self, how: Control, timeline: String) {
        let pace = match (how, self.oracle.pace(&timeline, &self.world)) {
            (Control::Start, _) | (Control::Resume, "paused") => "running",
            (Control::Stop, _) => "stopped",
            (Control::Pause, "running") => "paused",
            _ => return,
        };
        if matches!(how, Control::Start | Control::Stop) {
            self.world.fields.insert(timeline.clone(), 0);
        }
        self.world.paces.insert(timeline, pace.into());
    }

    pub(super) fn settle(&mut self) -> Result<(), Undone> {
        let (mut counted, mut all) = (0, 0);
        while let Some((span, body)) = self.queue.pop_front().filter(|_| !self.world.has_ended()) {
            (counted, all) = (counted + i64::from(self.oracle.counted.contains(&span)), all + 1);
            assert!(all < 10_000, "scripts that are not counted have gone round in a circle");
            if counted > nfg::limits::CASCADE {
                return Err(Undone::Fault(span));
            }
            self.body(body, &Bindings::new())?;
        }
        Ok(())
    }
}
