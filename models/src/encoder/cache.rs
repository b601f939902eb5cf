//! The states on disk: one checksummed file for each input, named by the encoder and the input.
//!
//! A file that is missing or damaged is only computed again, so the folder can be shared between
//! jobs and removed at any time.

use std::env::var_os;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use half::f16;
use half::slice::HalfFloatSliceExt;
use half::vec::HalfFloatVecExt;
use pronomix_task::output::{Draft, folder_of};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::{Identity, Input, States, Wanted};

pub(super) struct Cache<'a> {
    folder: PathBuf,
    encoder: &'a Identity,
    wanted: Wanted,
}

impl<'a> Cache<'a> {
    /// An encoder's cache: in `PRONOMIX_CACHE`, or else among the user's caches.
    pub fn new(encoder: &'a Identity, wanted: Wanted) -> Self {
        let variable = |name| var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let caches =
            variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let own = || caches.unwrap_or_else(std::env::temp_dir).join("pronomix");
        let folder = variable("PRONOMIX_CACHE").unwrap_or_else(own).join("states-1");
        let exact = if wanted.rounded { "" } else { "-exact" };
        Self { folder: folder.join(format!("{}{exact}", encoder.checksum)), encoder, wanted }
    }

    /// The states as they will come back from the cache.
    pub fn as_stored(&self, mut states: States) -> States {
        if self.wanted.rounded {
            for values in [&mut states.marked, &mut states.attention, &mut states.whole] {
                *values = Vec::<f16>::from_f32_slice(values).to_f32_vec();
            }
        }
        states
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn path(&self, input: &Input) -> PathBuf {
        let whole = self.wanted.whole_after.map_or(0, |layers| layers + 1);
        let sizes = [whole, input.first_part, input.marks.len()];
        let numbers = sizes.iter().chain(&input.marks).map(|&number| number as u32);
        let numbers: Vec<u32> = numbers.chain(input.tokens.iter().copied()).collect();
        let key = format!("{:032x}", xxh3_128(bytemuck::cast_slice(&numbers)));
        self.folder.join(&key[..2]).join(&key[2..])
    }

    pub fn get(&self, input: &Input) -> Option<States> {
        let bytes = fs::read(self.path(input)).ok()?;
        let (values, _) = bytes
            .split_last_chunk()
            .filter(|(values, sum)| xxh3_64(values) == u64::from_le_bytes(**sum))?;
        let values = match self.wanted.rounded {
            true => bytemuck::pod_collect_to_vec::<u8, f16>(values).to_f32_vec(),
            false => bytemuck::pod_collect_to_vec(values),
        };
        let (config, tokens) = (&self.encoder.config, input.tokens.len());
        let rows = config.num_hidden_layers * input.marks.len();
        let (marked, rest) = values.split_at_checked(rows * config.hidden_size)?;
        let (attention, whole) =
            rest.split_at_checked(rows * config.num_attention_heads * tokens)?;
        let states = States {
            marked: marked.to_vec(),
            attention: attention.to_vec(),
            whole: whole.to_vec(),
        };
        (whole.len() == self.wanted.whole_after.map_or(0, |_| tokens * config.hidden_size))
            .then_some(states)
    }

    pub fn put(&self, input: &Input, states: &States) -> io::Result<()> {
        let values = [&states.marked[..], &states.attention, &states.whole].concat();
        let halves = self.wanted.rounded.then(|| Vec::<f16>::from_f32_slice(&values));
        let bytes = halves.as_deref().map_or(bytemuck::cast_slice(&values), bytemuck::cast_slice);
        let path = self.path(input);
        fs::create_dir_all(folder_of(&path))?;
        let (draft, mut file) = Draft::create(&path)?;
        file.write_all(&[bytes, &xxh3_64(bytes).to_le_bytes()].concat())?;
        draft.commit()
    }
}
