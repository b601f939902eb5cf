//! What a run does only once, and what its recipe depends on.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pronomix::run::Recipe;
use pronomix::systems::{self, Config, Saved, Staging, System, Trainer, TrainingData};
use pronomix::task::Pair;
use pronomix::{Context, Result, demo};

static ANALYSES: AtomicUsize = AtomicUsize::new(0);

pronomix::task::settings! {
    /// The n-gram system, which first analyses every sentence and may then remove the file.
    struct Spy {
        /// Whether the training files are removed
        removes: bool = false,
    }
}

impl Trainer for Spy {
    fn name(&self) -> &'static str {
        "spy"
    }

    fn summary(&self) -> &'static str {
        "Counts analyses"
    }

    fn train(
        &self,
        data: TrainingData<'_>,
        folder: &mut Staging<'_>,
        context: &Context,
    ) -> Result<Box<dyn System>> {
        for sentence in data.train[0].sentences(data.pair)? {
            sentence?.analysis(|| ANALYSES.fetch_add(1, Relaxed));
        }
        if self.removes {
            std::fs::remove_file(data.train[0].path()).unwrap();
        }
        Config::named("lm")?.train(data, folder, context)
    }

    fn load(&self, _: &Saved<'_>, _: &Context) -> Result<Box<dyn System>> {
        panic!("a system that was just trained is loaded again")
    }
}

#[test]
fn a_run_reads_a_file_and_analyses_a_sentence_once_as_far_as_memory_allows() {
    systems::register(Spy::default());
    // The sample's 2,000 sentences fit in a quarter of the first bound, and not of the second.
    for (memory, removes, analyses) in [(1 << 30, true, 2000), (4 << 20, false, 4000)] {
        let folder = tempfile::tempdir().unwrap();
        let (out, recipe) = (folder.path().join("run"), folder.path().join("recipe.toml"));
        let first = format!("{{ kind = 'spy', name = 'first', settings.removes = {removes} }}");
        std::fs::write(&recipe, format!("system = [{first}, {{ kind = 'spy' }}]")).unwrap();
        let (mut run, mut context) = (demo::sample(&out).unwrap(), Context::default());
        (run.recipe, context.memory) = (Recipe::load(recipe).unwrap(), memory);
        run.execute(&out, &context).unwrap();
        assert_eq!(ANALYSES.swap(0, Relaxed), analyses);
    }
}

#[test]
fn settings_for_a_pair_replace_the_others_and_are_always_checked() {
    let recipe = tempfile::NamedTempFile::new().unwrap();
    let write = |own: &str| {
        let system = "[[system]]\nkind = 'lm'\nsettings = { order = 2, source_pronoun = false }";
        std::fs::write(&recipe, format!("{system}\nsettings_for.en-fr = {{ {own} }}")).unwrap();
    };
    let load = |pair| {
        Recipe::load(&recipe)?.for_pair(&Pair::builtin(pair).unwrap(), pronomix::Progress::silent())
    };
    let settings = |recipe: Result<Recipe>| {
        let table = recipe.unwrap().members[0].config.to_table();
        (table["order"].as_integer().unwrap(), table["source_pronoun"].as_bool().unwrap())
    };
    write("order = 3");
    assert_eq!(["en-fr", "en-fr-2015"].map(load).map(settings), [(3, true); 2]);
    assert_eq!([load("fr-en"), Recipe::load(&recipe)].map(settings), [(2, false); 2]);
    let both = "settings_for.en-fr-2015 = { order = 4 }\nsettings_for.en-fr = { order = 3 }";
    std::fs::write(&recipe, format!("[[system]]\nkind = 'lm'\n{both}")).unwrap();
    assert_eq!(["en-fr", "en-fr-2015"].map(load).map(settings), [(3, true), (4, true)]);
    write("colour = 3");
    assert!(load("en-de").unwrap_err().to_string().contains("no setting `colour`"));
}
