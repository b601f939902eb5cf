//! `tune`, `combine` and `compare` on tables from anywhere.

use crate::harness::{Scratch, assert_alike};

const HOSTILE: &str = r#"=1+<b>&_$%\{x}"</script><script>document.title='broken'</script>"#;

/// A run whose sentences, and one of whose systems, have markup in them.
fn hostile_run() -> Scratch {
    let scratch = Scratch::with_sample();
    scratch.put(
        "test.en-fr.data",
        scratch.text("test.en-fr.data").replace("quickly", "<!--<script></script><img/src=x>"),
    );
    scratch.put("recipe.toml", format!("[[system]]\nkind = 'anaphora'\nlabel = {HOSTILE:?}\nsettings.epochs = 9\n[[system]]\nkind = 'lm'\n"));
    scratch.ok("run --train train.en-fr.data --dev dev.en-fr.data --test test.en-fr.data --recipe recipe.toml --device cpu --out exp");
    scratch
}

#[test]
fn outside_tables_get_the_figures_that_their_makers_got() {
    let Some(scratch) = Scratch::with_shared(&["data", "reference/posteriors", "reference/scorer"])
    else {
        return;
    };
    let command = "compare --gold test.fr-en.data.gz test.fr-en.lm.csv test.fr-en.linear.csv scorer=test.fr-en.predictions.txt";
    let comparison: serde_json::Value =
        serde_json::from_str(&scratch.ok(&format!("{command} --json"))).unwrap();
    let describe = |system: &serde_json::Value| {
        let [official, supported] =
            [&system["scores"]["macro_recall"], &system["supported_macro_recall"]]
                .map(|value| 100.0 * value.as_f64().unwrap());
        format!("{} {official:.2} {supported:.2}", system["name"].as_str().unwrap())
    };
    let found: Vec<_> = comparison["systems"].as_array().unwrap().iter().map(describe).collect();
    assert_eq!(found, ["lm 53.17 60.77", "linear 75.70 72.22", "scorer 53.17 60.77"]);
    assert!(
        comparison["differences"][0]["p_holm"].as_f64().unwrap() < 0.05
            && comparison["differences"][2]["p"] == 1.0
    );
    assert!(
        scratch.ok(command).contains("`these` has few gaps (1): each moves macro-R by 12.5 points")
    );
}

#[test]
fn handwritten_weights_mix_as_documented() {
    let scratch = Scratch::new();
    scratch.put("d.en-de.data", "er\t\tit\tREPLACE_0\t\n");
    let header = "line,gap,er,sie,es,man,OTHER\n1,1";
    scratch.put("a.csv", format!("{header},0.8,0.2,0,0,0\n"));
    scratch.put("b.csv", format!("{header},0.1,0.4,0.5,0,0\n"));
    let mixed = |top: &str, first: &str| {
        scratch.put("w.toml", format!("format = 1\npair = 'en-de'\n{top}\n[[system]]\nname = 'a'\n{first}\n[[system]]\nname = 'b'\nweight = 0.5\n"));
        "combine --weights w.toml --input d.en-de.data a.csv b.csv --posteriors -"
    };
    for (top, first, row) in [
        ("", "weight = 0.5", "0.45,0.3,0.25"),
        ("bias = { es = 1.0986123 }", "weight = 0.5", "0.3,0.2,0.5"),
        ("", "weight = 0.5\ntemperature = 2", "0.3833,0.3667,0.25"),
        ("mixing = 'log-linear'", "weight = 0.5", "0.4998,0.4998,0.0004"),
    ] {
        assert_alike(&scratch.ok(mixed(top, first)), &format!("{header},{row},0,0\n"), 1e-4);
    }
    for (top, first, expected) in [
        ("", "weight = -1", "negative"),
        ("", "wieght = 1", "w.toml:6: unknown field"),
        ("bias = { il = 1 }", "weight = 1", "`il` is not a class"),
    ] {
        scratch.refuses(mixed(top, first), expected);
    }
}

#[test]
fn a_recipe_mixes_any_number_of_systems() {
    let scratch = Scratch::with_sample();
    let systems = "[[system]]\nkind = 'lm'\n[[system]]\nkind = 'baseline'\n[[system]]\nkind = 'lm'\nname = 'bigram'\nsettings.order = 2\n";
    scratch.put("recipe.toml", format!("combine.method = 'stacking'\n{systems}"));
    let run = "run --train train.en-fr.data --dev dev.en-fr.data --test test.en-fr.data --recipe recipe.toml --out exp";
    assert!(
        scratch.ok(run).contains("5 folds of 50 documents")
            && scratch.text("exp/weights.toml").contains("class_weights")
    );
    assert!(scratch.ok(&format!("{run} --set combine.method=auto")).contains("sequential"));
    assert_eq!(
        scratch.ok("predict --model exp test.en-fr.data"),
        scratch.text("exp/predictions.txt")
    );
    scratch.refuses(&format!("{run} --set combine.method=exact"), "needs two systems");

    std::fs::remove_file(scratch.path("dev.en-fr.doc-ids")).unwrap();
    assert!(
        scratch
            .ok("tune --gold dev.en-fr.data exp/dev.lm.csv exp/dev.bigram.csv --out w.toml")
            .contains("20 blocks of 20 sentences")
    );
}

#[test]
#[cfg_attr(not(feature = "networks"), ignore = "built without the feature `networks`")]
fn a_name_stays_text_in_every_format() {
    let scratch = hostile_run();
    let compare = |more: &str| {
        let script = format!(
            "pronomix compare --gold test.en-fr.data \"$NAME=exp/test.anaphora.csv\" exp/models/lm --weights exp/weights.toml {more}"
        );
        let output = scratch.shell(&script).env("NAME", HOSTILE).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    let json: serde_json::Value =
        serde_json::from_str(&compare("--format json --html page.html")).unwrap();
    assert_eq!(
        (&json["systems"][0]["name"], &json["systems"][2]["scores"]),
        (&HOSTILE.into(), &scratch.json("exp/scores.json")["test"]["combined"])
    );
    assert!(
        compare("--format latex")
            .contains(r"=1+\textless{}b\textgreater{}\&\_\$\%\textbackslash{}\{x\}")
    );
    assert!(compare("--format markdown").contains(r"| =1+\<b\>\&\_\$%\\{x}"));
    let csv = compare("--format csv");
    assert!(csv.contains("Scores,\"'=1+<b>") && !csv.contains(",=") && !csv.contains(",\"="));
    for name in scratch.names("page.plots").iter().filter(|name| name.ends_with(".svg")) {
        assert!(!scratch.text(&format!("page.plots/{name}")).contains("<b>"), "{name}");
    }
    assert_eq!(compare("--threads 1"), compare("--threads 3"));
    assert_ne!(compare("--seed 2 --format csv"), csv);
}
