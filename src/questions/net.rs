//! A story's Petri net, with the story's names on its places.

use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::words::grouped;
use crate::engines::petri::{self, Legend, Net};
use crate::model::{Model, Task, VarId};

impl Legend for Model {
    fn variable(&self, var: VarId) -> &str {
        &self.vars[var].name
    }
}

pub fn net(model: &Model, task: &Task) -> Result<Net, Diagnostic> {
    let limit = grouped(limits::NET_NODES);
    petri::build(task, model).map_err(|_| {
        Diagnostic::error(format!("the story's net would pass the limit of {limit} places and transitions"))
    })
}
