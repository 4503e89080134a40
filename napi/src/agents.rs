//! The agents whose sessions can be read, and where they keep them.

use std::path::Path;

use napi::bindgen_prelude::Object;
use napi_derive::napi;

use crate::guard::{Result, guard};
use crate::sessions::{Agent, display};
use pi_stow::session::{self, Lookup};

#[napi(object)]
pub struct KnownAgent {
    pub name: Agent,
    /// Its name as its makers write it.
    pub title: String,
}

/// The build writes lib/agents.cjs from these.
#[napi]
pub fn known_agents() -> Vec<KnownAgent> {
    session::Agent::ALL.map(|agent| KnownAgent { name: agent.into(), title: agent.title().to_owned() }).into()
}

#[napi(object)]
pub struct FolderOptions {
    pub agents: Vec<Agent>,
    /// An absolute path.
    pub cwd: String,
    pub all_projects: bool,
    pub user_home: String,
    /// pi's agent folder.
    pub pi_home: String,
}

/// The folders that exist and may hold these agents' sessions of `cwd`. Some hold other projects' too.
#[napi]
pub fn session_folders(options: FolderOptions, environment: Object) -> Result<Vec<String>> {
    guard(|| {
        let lookup = Lookup {
            cwd: &options.cwd,
            all_projects: options.all_projects,
            user_home: Path::new(&options.user_home),
            pi_home: Path::new(&options.pi_home),
            environment: &|name| environment.get(name).ok().flatten(),
        };
        let agents =
            session::Agent::ALL.into_iter().filter(|agent| options.agents.iter().any(|name| name == agent.name()));
        Ok(agents.flat_map(|agent| agent.folders(&lookup)).map(|folder| display(&folder)).collect())
    })
}
