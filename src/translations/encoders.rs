//! The encoders that have been loaded. They stay so, for programs that call many times.

use std::sync::{Arc, Mutex, PoisonError};

use pronomix_models::pretrained::Pretrained;

use crate::systems::network::display::Display;
use crate::{Context, Result};

/// One to align and one to audit.
const MOST_KEPT: usize = 2;

static LOADED: Mutex<Vec<(String, Arc<Pretrained>)>> = Mutex::new(Vec::new());

/// The encoder of that name on the Hub, or in that folder.
pub(super) fn load(name: &str, context: &Context) -> Result<Arc<Pretrained>> {
    let key =
        std::fs::canonicalize(name).map_or(name.to_owned(), |folder| folder.display().to_string());
    let loaded = || LOADED.lock().unwrap_or_else(PoisonError::into_inner);
    let kept = loaded().iter().find(|(own, _)| *own == key).map(|(_, encoder)| encoder.clone());
    if let Some(encoder) = kept.filter(|encoder| encoder.is_unchanged()) {
        return Ok(encoder);
    }
    let mut display = Display::new(&context.progress);
    let encoder = Arc::new(Pretrained::load(name, &mut |event| display.show(event))?);
    let mut all = loaded();
    all.retain(|(own, _)| *own != key);
    all.insert(0, (key, encoder.clone()));
    all.truncate(MOST_KEPT);
    Ok(encoder)
}
