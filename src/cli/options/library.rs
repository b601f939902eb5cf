//! The library's own types as flags and their values.

use clap::builder::PossibleValue;
use clap::{ArgMatches, Args, Command, FromArgMatches, ValueEnum};
use strum::{EnumMessage, VariantArray};

use crate::combine::{Correction, Method, Objective, Tuning};
use crate::evaluate::{By, Resampling};
use crate::jobs::compare::Set;
use crate::ngram::Format;
use crate::report::tables::Style;

/// The variants of an enum are a flag's values, and their documentation is the help.
macro_rules! values {
    ($($choice:ty),+) => {$(
        impl ValueEnum for $choice {
            fn value_variants<'a>() -> &'a [Self] {
                Self::VARIANTS
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                let name = <&str>::from(self);
                let aliases = self.get_serializations().iter().filter(|&&alias| alias != name);
                Some(PossibleValue::new(name).aliases(aliases).help(self.get_documentation()?))
            }
        }
    )+};
}

values!(By, Correction, Format, Method, Objective, Set, Style);

/// Makes each field of a struct a flag.
macro_rules! flags {
    ($settings:ident { $($(#[$($flag:tt)+])+ $field:ident: $kind:ident $(<$inner:ty>)?,)+ }) => {
        const _: () = {
            #[derive(Args)]
            #[group(skip)]
            struct Flags { $($(#[$($flag)+])+ $field: $kind $(<$inner>)?,)+ }

            impl Args for $settings {
                fn augment_args(command: Command) -> Command {
                    Flags::augment_args(command)
                }

                fn augment_args_for_update(command: Command) -> Command {
                    Flags::augment_args_for_update(command)
                }
            }

            impl FromArgMatches for $settings {
                fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
                    Flags::from_arg_matches(matches).map(|Flags { $($field),+ }| Self { $($field),+ })
                }

                fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
                    let mut flags = Flags { $($field: self.$field),+ };
                    flags.update_from_arg_matches(matches)?;
                    Flags { $($field: self.$field),+ } = flags;
                    Ok(())
                }
            }
        };
    };
}

flags!(Tuning {
    /// How the weights are found [default: grid for two tables and auto for more; linear for one,
    /// or with a temperature or a correction]
    #[arg(long)]
    method: Option<Method>,
    /// The score to optimise [default: the pair's official one]
    #[arg(long)]
    objective: Option<Objective>,
    /// The step of the grid
    #[arg(long, default_value_t = Tuning::default().step)]
    step: f64,
    /// Tune a temperature for each system in a linear mix
    #[arg(long)]
    temperature: bool,
    /// How the mix is shifted towards rare classes
    #[arg(long, value_enum, default_value_t)]
    correction: Correction,
    /// How strongly stacking draws a system's class weights to their common value
    #[arg(long, default_value_t = Tuning::default().l2)]
    l2: f64,
    /// The folds of cross-validation by document; 0 skips it
    #[arg(long, default_value_t = Tuning::default().folds)]
    folds: usize,
    /// How often the documents are dealt into folds [default: 10, and fewer for over 2,000 gaps]
    #[arg(long, value_name = "N")]
    repeats: Option<usize>,
    /// The weight of the first of two systems, instead of tuning it
    #[arg(long, allow_negative_numbers = true)]
    lambda: Option<f64>,
});

flags!(Resampling {
    /// What is resampled
    #[arg(long, value_enum, default_value_t)]
    by: By,
    /// The resamples for the intervals, and the shuffles for the test
    #[arg(long, value_name = "N", default_value_t = Resampling::default().resamples)]
    resamples: u32,
    /// The seed of both
    #[arg(long, value_name = "N", default_value_t = Resampling::default().seed)]
    seed: u64,
});
