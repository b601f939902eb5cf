//! Loading a pretrained encoder.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use pronomix_task::{Error as FileError, Problem};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::hub::Repository;
use super::tensors::Tensors;
use super::{Identity, Input, Tokeniser};
use crate::device::Id;
use crate::layers::transformer::tuned::Tuned;
use crate::layers::transformer::{Affine, Config, Layer, cpu};
use crate::simd::{Matrix, Precision};
use crate::{Observer, Result};

/// An encoder's tokenizer and weights.
pub struct Pretrained {
    pub(crate) config: Config,
    /// All but its checksum, which reads gigabytes, and so is taken when it is first needed.
    identity: Identity,
    checksum: OnceLock<String>,
    pub(crate) tokeniser: Tokeniser,
    pub(super) weights: Tensors,
    /// The checksum's state before the weights, and their change times when they last matched it.
    hasher: Xxh3Default,
    verified: AtomicU64,
    /// The bytes that it may still add to the cache without measuring that again.
    pub(super) cache_allowance: AtomicU64,
    /// The weights as each device takes them in each precision, made when first needed.
    pub(super) on_cpu: [Vec<OnceLock<Layer<cpu::Dense, Affine>>>; 4],
    #[cfg(feature = "wgpu")]
    pub(super) on_gpu: [OnceLock<super::resident::Resident>; 2],
}

fn checksum(mut hasher: Xxh3Default, weights: &Tensors) -> String {
    weights.read_all(|bytes| hasher.update(bytes));
    format!("{:016x}", hasher.digest())
}

impl Pretrained {
    /// Loads the encoder in a folder, or the one of that name on the Hugging Face Hub. That is
    /// downloaded into the Hub's usual cache, unless it is there.
    pub fn load(name_or_folder: &str, observe: &mut Observer<'_>) -> Result<Self> {
        Self::load_revision(name_or_folder, None, observe)
    }

    pub(crate) fn load_revision(
        name: &str,
        revision: Option<&str>,
        observe: &mut Observer<'_>,
    ) -> Result<Self> {
        let Repository { config, tokenizer: tokenizer_path, weights, revision } =
            Repository::open(name, revision, observe)?;
        let weights = Tensors::open(&weights)?;
        let tokenizer =
            std::fs::read(&tokenizer_path).map_err(FileError::reading(&tokenizer_path))?;
        let config_path = &tokenizer_path.with_file_name("config.json");
        let config_bytes = std::fs::read(config_path).map_err(FileError::reading(config_path))?;
        let config_checksum = Some(format!("{:016x}", xxh3_64(&config_bytes)));
        let sizes = format!(
            "{} {} {}",
            config.num_hidden_layers, config.num_attention_heads, config.layer_norm_eps
        );
        let activation = if config.has_tanh_gelu() { "tanh" } else { "" };
        let mut hasher = Xxh3Default::new();
        [sizes.as_bytes(), activation.as_bytes(), &tokenizer]
            .iter()
            .for_each(|part| hasher.update(part));
        let verified = AtomicU64::new(weights.change_times().unwrap_or_default());
        let tokeniser = Tokeniser::new(&tokenizer, &config).map_err(|cause| {
            Problem::new(
                format!("the tokenizer cannot be used ({cause})"),
                "copy or download it again",
            )
            .in_file(&tokenizer_path)
        })?;
        Ok(Self {
            on_cpu: Precision::ALL
                .map(|_| (0..config.num_hidden_layers).map(|_| OnceLock::new()).collect()),
            identity: Identity {
                checksum: String::new(),
                config_checksum,
                config: config.clone(),
                revision,
            },
            checksum: OnceLock::new(),
            config,
            tokeniser,
            weights,
            hasher,
            verified,
            cache_allowance: AtomicU64::new(0),
            #[cfg(feature = "wgpu")]
            on_gpu: Default::default(),
        })
    }

    /// What a trained head records of it.
    pub(crate) fn identity(&self) -> Identity {
        let checksum = self.checksum.get_or_init(|| checksum(self.hasher.clone(), &self.weights));
        Identity { checksum: checksum.clone(), ..self.identity.clone() }
    }

    /// Whether the mapped weights are still those that were loaded. They are hashed again only if
    /// their files have been touched.
    pub fn is_unchanged(&self) -> bool {
        let Some(times) = self.weights.change_times() else { return false };
        let is_same = times == self.verified.load(Relaxed)
            || self
                .checksum
                .get()
                .is_some_and(|known| *known == checksum(self.hasher.clone(), &self.weights));
        if is_same {
            self.verified.store(times, Relaxed);
        }
        is_same
    }

    /// The width of a state.
    pub fn width(&self) -> usize {
        self.config.hidden_size
    }

    /// The number of layers.
    pub fn layers(&self) -> usize {
        self.config.num_hidden_layers
    }

    /// The ids of some text, without special tokens.
    pub fn tokenise(&self, text: &str) -> Vec<u32> {
        self.tokeniser.tokenise(text)
    }

    /// The same, with the bytes of each token.
    pub fn tokenise_with_spans(&self, text: &str) -> Vec<(u32, Range<usize>)> {
        self.tokeniser.tokenise_with_spans(text)
    }

    /// The most tokens of text in a [masked input](Self::masked_input).
    pub fn room(&self) -> usize {
        self.config.most_tokens().saturating_sub(2 + self.tokeniser.separators)
    }

    /// A source text and then a target text, in which `None` is a mask. The masks are the marks.
    /// Also gives the positions at which the two texts start.
    pub fn masked_input(&self, source: &[u32], target: &[Option<u32>]) -> (Input, [usize; 2]) {
        let Tokeniser { first, separator, separators, mask, .. } = self.tokeniser;
        let mut tokens = [&[first], source, &vec![separator; separators]].concat();
        let start = tokens.len();
        let marks =
            (start..).zip(target).filter(|(_, id)| id.is_none()).map(|(at, _)| at).collect();
        tokens.extend(target.iter().map(|id| id.unwrap_or(mask)).chain([separator]));
        (Input { tokens, first_part: source.len() + 2, marks }, [1, start])
    }

    /// The gains of the last normalisation, which tell encoders apart however they were saved.
    pub fn last_gains(&self) -> Result<Vec<f32>> {
        let name = format!("encoder.layer.{}.output.LayerNorm", self.layers() - 1);
        Ok(self.weights.affine(&name, 1, self.width())?.weights.values)
    }

    /// The weights that some tuned layers start from.
    pub(crate) fn top_layers(&self, tuned: &Tuned) -> Result<Vec<(Id, Matrix)>> {
        let (mut ids, mut matrices) = (Vec::new(), Vec::new());
        for (layer, index) in tuned.layers.iter().zip(tuned.frozen()..) {
            layer.map(|part| part.map(|id| ids.push(id)));
            self.layer(index)?.map(|part| part.map(|matrix| matrices.push(matrix)));
        }
        Ok(ids.into_iter().zip(matrices).collect())
    }

    /// Refuses files that lack a weight, so that a pass which cannot report errors meets none.
    pub(crate) fn check_weights(&self) -> Result<()> {
        self.weights.affine("embeddings.LayerNorm", 1, self.width())?;
        (0..self.layers()).try_for_each(|index| self.layer(index).map(drop))
    }

    pub(super) fn layer(&self, index: usize) -> Result<Layer<Affine>> {
        self.weights.layer(index, &self.config)
    }
}
