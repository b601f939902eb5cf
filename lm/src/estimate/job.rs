//! What all the stages share.

use std::sync::Arc;

use super::plan::Plan;
use super::settings::Settings;
use super::words::Words;
use crate::key::Layout;
use crate::store::Budget;

pub(super) struct Job {
    pub settings: Settings,
    pub budget: Arc<Budget>,
    pub words: Words,
    pub layout: Layout,
    pub plan: Plan,
}
