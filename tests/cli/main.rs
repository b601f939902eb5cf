//! The real binary, driven in scratch folders.

#[cfg(feature = "networks")]
mod antecedents;
#[cfg(feature = "networks")]
mod audit;
mod baseline;
mod breakdown;
mod chromium;
mod compare;
mod coverage;
mod disambig;
mod discomt;
#[cfg(feature = "networks")]
mod encoder;
mod ensemble;
mod extract;
#[cfg(feature = "networks")]
mod failures;
mod harness;
mod honest_scores;
#[cfg(feature = "download")]
mod hub;
mod kenlm;
mod kept;
mod limits;
#[cfg(feature = "download")]
mod mock_hub;
mod ngram_tools;
mod outputs;
mod overlap;
mod own_systems;
mod paper;
mod print;
mod reference;
#[cfg(feature = "networks")]
mod released;
mod report;
mod report_navigation;
mod reruns;
#[cfg(feature = "networks")]
mod run;
mod saved;
mod study;
#[cfg(feature = "networks")]
mod train;
mod translation_pages;
mod translations;
mod tune;
mod verdict;
