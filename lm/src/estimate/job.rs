//! What all the stages share.

use std::sync::Arc;

use super::plan::Plan;
use super::settings::{Settings, Unigrams};
use super::words::Words;
use crate::key::Layout;
use crate::store::Budget;

pub(super) struct Job {
    pub settings: Settings,
    pub unigrams: Unigrams,
    pub budget: Arc<Budget>,
    pub words: Words,
    pub layout: Layout,
    pub plan: Plan,
}
