//! The states on disk: one checksummed file for each input, named by the encoder and the input.
//!
//! A file that is missing or damaged is only computed again, so the folder can be shared between
//! jobs and removed at any time.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use half::f16;
use half::slice::HalfFloatSliceExt;
use half::vec::HalfFloatVecExt;
use pronomix_task::output::{UNFINISHED_PREFIX, folder_of};
use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::cache_folder::ENDINGS;
use super::{CacheFolder, EncodeOptions, Identity, Input, Pretrained, States};
use crate::simd::Precision;
use crate::{Device, Event, Observer, Result};

impl Pretrained {
    /// What `digest` makes of the index and the states of each input. The states come from the
    /// cache, or go into it, and are the same in either case.
    pub(crate) fn encode<T: Send>(
        &self,
        what: &str,
        inputs: &[&Input],
        options: EncodeOptions,
        device: &Device,
        digest: impl Fn(usize, States) -> T + Sync,
        observe: &mut Observer<'_>,
    ) -> Result<Vec<T>> {
        let identity = self.identity();
        let cache_of = |device: &Device| Cache::new(&identity, options, device);
        let caches: Vec<_> = device.candidates().iter().map(cache_of).collect();
        let cached = |(index, input): (usize, &&Input)| {
            Some(digest(index, caches.iter().find_map(|cache| cache.get(input))?))
        };
        let mut digests: Vec<_> = inputs.par_iter().enumerate().map(cached).collect();
        let missing: Vec<_> = (0..inputs.len()).filter(|&index| digests[index].is_none()).collect();
        let (task, total) = (&format!("encoding {what}"), missing.len());
        if total > 0 {
            let (cached, folder) = (inputs.len() - total, caches[0].folder.display());
            observe(Event::Note(&format!(
                "encoding {total} {what}; {cached} more are in the cache {folder}"
            )));
            observe(Event::Working { task, done: 0, total });
        }
        let tokens = missing.iter().map(|&index| inputs[index].tokens.len()).sum();
        let device = &self.choose_device(task, tokens, options.precision, device, observe)?;
        let cache = cache_of(device);
        // A round is what an interruption can cost.
        let round = if device.is_cpu() { 64 * rayon::current_num_threads() } else { 1024 };
        let (mut done, mut can_cache) = (0, true);
        let sizes = missing.iter().map(|&index| cache.file_bytes(inputs[index]));
        let fitting =
            CacheFolder::locate().make_room(&sizes.collect::<Vec<_>>(), &self.cache_allowance)?;
        if fitting < total {
            observe(Event::Note(&format!(
                "the cache can hold only {fitting} of them; PRONOMIX_CACHE_MB raises its limit"
            )));
        }
        for indices in missing.chunks(round) {
            let batch: Vec<_> = indices.iter().map(|&index| inputs[index]).collect();
            let finish = |(&index, states): (&usize, States)| {
                let states = cache.as_stored(states);
                let fits =
                    missing.get(fitting).is_none_or(|&first_left_out| index < first_left_out);
                let stored =
                    if can_cache && fits { cache.put(inputs[index], &states) } else { Ok(()) };
                (index, digest(index, states), stored)
            };
            let states = self.states(&batch, options, device)?;
            for (index, digested, stored) in
                indices.par_iter().zip(states).map(finish).collect::<Vec<_>>()
            {
                digests[index] = Some(digested);
                if let Err(error) = stored
                    && std::mem::take(&mut can_cache)
                {
                    let folder = cache.folder.display();
                    observe(Event::Note(&format!(
                        "cannot write to {folder} ({error}): going on without the cache"
                    )));
                }
            }
            done += indices.len();
            observe(Event::Working { task, done, total });
        }
        Ok(digests.into_iter().flatten().collect())
    }
}

struct Cache<'a> {
    folder: PathBuf,
    encoder: &'a Identity,
    options: EncodeOptions,
}

impl<'a> Cache<'a> {
    fn new(encoder: &'a Identity, options: EncodeOptions, device: &Device) -> Self {
        let folder = CacheFolder::locate().path;
        let ending = ENDINGS[options.precision as usize];
        let checksums = [&encoder.checksum, encoder.config_checksum.as_deref().unwrap_or_default()];
        // A GPU rounds in its own way, whatever the precision is called.
        let place = if device.is_cpu() { "" } else { "wgpu" };
        let key = xxh3_64((checksums.concat() + place).as_bytes());
        Self { folder: folder.join(format!("{key:016x}{ending}")), encoder, options }
    }

    fn is_f16(&self) -> bool {
        self.options.precision != Precision::F32
    }

    /// The states as they will come back from the cache.
    fn as_stored(&self, mut states: States) -> States {
        if self.is_f16() {
            for values in [&mut states.marked, &mut states.attention, &mut states.whole] {
                *values = Vec::<f16>::from_f32_slice(values).to_f32_vec();
            }
        }
        states
    }

    fn path(&self, input: &Input) -> PathBuf {
        let whole = self.options.whole_after.map_or(0, |layers| layers + 1);
        let sizes = [whole, input.first_part, input.marks.len()];
        let numbers = sizes.iter().chain(&input.marks).map(|&number| number as u32);
        let numbers: Vec<u32> = numbers.chain(input.tokens.iter().copied()).collect();
        let key = format!("{:032x}", xxh3_128(bytemuck::cast_slice(&numbers)));
        self.folder.join(&key[..2]).join(&key[2..])
    }

    /// How many values the three parts of an input's states have.
    fn counts(&self, input: &Input) -> [usize; 3] {
        let (config, tokens) = (&self.encoder.config, input.tokens.len());
        let (rows, whole) = (
            config.num_hidden_layers * input.marks.len(),
            self.options.whole_after.map_or(0, |_| tokens),
        );
        [
            rows * config.hidden_size,
            rows * config.num_attention_heads * tokens,
            whole * config.hidden_size,
        ]
    }

    fn file_bytes(&self, input: &Input) -> u64 {
        let value = if self.is_f16() { size_of::<f16>() } else { size_of::<f32>() };
        (self.counts(input).iter().sum::<usize>() * value + size_of::<u64>()) as u64
    }

    /// Marks the file as used, where it may be written.
    fn get(&self, input: &Input) -> Option<States> {
        let path = self.path(input);
        let bytes = fs::read(&path).ok()?;
        _ = fs::File::open(path).and_then(|file| file.set_modified(std::time::SystemTime::now()));
        let (values, _) = bytes
            .split_last_chunk()
            .filter(|(values, sum)| xxh3_64(values) == u64::from_le_bytes(**sum))?;
        let values = match self.is_f16() {
            true => bytemuck::pod_collect_to_vec::<u8, f16>(values).to_f32_vec(),
            false => bytemuck::pod_collect_to_vec(values),
        };
        let counts = self.counts(input);
        let (marked, rest) = values.split_at_checked(counts[0])?;
        let (attention, whole) = rest.split_at_checked(counts[1])?;
        let states = States {
            marked: marked.to_vec(),
            attention: attention.to_vec(),
            whole: whole.to_vec(),
        };
        (whole.len() == counts[2]).then_some(states)
    }

    fn put(&self, input: &Input, states: &States) -> io::Result<()> {
        let values = [&states.marked[..], &states.attention, &states.whole].concat();
        let halves = self.is_f16().then(|| Vec::<f16>::from_f32_slice(&values));
        let bytes = halves.as_deref().map_or(bytemuck::cast_slice(&values), bytemuck::cast_slice);
        let path = self.path(input);
        // What lies behind a link could never be evicted.
        if let Some(link) = path.ancestors().skip(1).take(3).find(|folder| folder.is_symlink()) {
            let cause = format!("{} is a link; move the cache with PRONOMIX_CACHE", link.display());
            return Err(io::Error::other(cause));
        }
        fs::create_dir_all(folder_of(&path))?;
        // The checksum shows what a crash has damaged, so nothing is synced.
        let mut file = tempfile::Builder::new()
            .prefix(UNFINISHED_PREFIX)
            .make_in(folder_of(&path), |new| fs::File::create_new(new))?;
        file.write_all(&[bytes, &xxh3_64(bytes).to_le_bytes()].concat())?;
        file.persist(path).map(drop).map_err(|error| error.error)
    }
}
