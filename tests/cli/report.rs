//! The report in a browser.

use pronomix::compare::{Analysis, Entry, Options};
use pronomix::models::{Focus, Place};
use pronomix::report::Rendered;
use pronomix::task::{Gaps, Pair, Posteriors, TaskFile};
use serde_json::{Value, json};

use crate::chromium::Chromium;
use crate::harness::Scratch;

const MARKUP: &str = "<b></script><img/src=x>";

/// A run of two interpolated systems, one of which has markup in its label.
fn browse_run() -> Option<(Scratch, Chromium)> {
    let scratch = Scratch::with_sample();
    let mut tab = Chromium::start(&scratch)?;
    scratch.put("test.en-fr.data", scratch.text("test.en-fr.data").replace("quickly", MARKUP));
    let systems = format!(
        "[[system]]\nkind = 'baseline'\nlabel = '{MARKUP}'\n[[system]]\nkind = 'lm'\nlabel = 'LM'\n"
    );
    scratch.put("recipe.toml", systems);
    scratch.ok("run --train train.en-fr.data --dev dev.en-fr.data --test test.en-fr.data --recipe recipe.toml --out exp");
    tab.open(&scratch, "exp/report.html");
    tab.open_all();
    Some((scratch, tab))
}

/// How many gaps the status line says there are, and how many are shown.
fn counts(tab: &mut Chromium) -> Value {
    tab.eval("[parseInt(one('#count').textContent), all('.example').length]")
}

#[test]
fn every_count_opens_as_many_examples() {
    let Some((scratch, mut tab)) = browse_run() else { return };
    let scores = scratch.json("exp/scores.json");
    tab.click("one('table[aria-label=\"Confusion of LM\"] td a')");
    let [found, expected] =
        [counts(&mut tab), scores["test"]["lm"]["confusion"].clone()].map(|one| one[0].clone());
    assert_eq!(found, expected[0]);
    assert_eq!(
        tab.eval(
            "[document.activeElement.id, Math.round(one('#count').getBoundingClientRect().top)]"
        ),
        json!(["count", 40])
    );

    let wrong = tab.eval(
        "{ const links = all('td a').filter(link => /^\\d+$/.test(link.textContent));
           const wrong = links.filter((link, at) => at % 7 === 0).filter(link => {
             link.click();
             return parseInt(one('#count').textContent) !== Number(link.textContent);
           });
           return [links.length > 500, wrong.map(link => link.hash)] }",
    );
    assert_eq!(wrong, json!([true, []]));
    // The tuned mix and the held-out one are both there on dev.
    tab.open(&scratch, "exp/report.html#set=dev&verdict4=right");
    assert_eq!(counts(&mut tab)[0], scores["held_out"]["combined"]["correct"]);
}

#[test]
fn the_url_holds_the_state() {
    let Some((scratch, mut tab)) = browse_run() else { return };
    let lm = scratch.json("exp/scores.json")["test"]["lm"].take();
    assert_eq!(counts(&mut tab), json!([lm["gaps"], 25]));
    tab.click("one('#more')");
    assert_eq!(counts(&mut tab)[1], 50);

    // A new filter starts at the top.
    tab.eval("one('[name=gold]').focus({ preventScroll: true })");
    tab.press("ArrowDown");
    assert_eq!(counts(&mut tab)[0], lm["classes"][0]["support"]);
    assert_eq!(
        tab.eval("[location.hash, Math.round(one('#count').getBoundingClientRect().top)]"),
        json!(["#set=test&gold=ce", 40])
    );
    tab.eval("one('[name=verdict2]').focus()");
    tab.press("ArrowDown");
    assert_eq!(counts(&mut tab)[0], lm["classes"][0]["correct"]);

    tab.back();
    assert_eq!(
        tab.eval("[one('[name=gold]').value, one('[name=verdict2]').value]"),
        json!(["ce", ""])
    );
    tab.back();
    assert_eq!(
        (counts(&mut tab), tab.eval("one('[name=gold]').value")),
        (json!([lm["gaps"], 50]), json!(""))
    );
    tab.click("one('#more')");
    assert_eq!(counts(&mut tab)[1], 75);

    tab.open(&scratch, "exp/report.html#gold=elle&choice2=elle&by.pronoun=no+such&shown=x");
    assert_eq!(counts(&mut tab)[0], lm["classes"][1]["correct"]);
}

#[test]
fn the_page_is_in_percent_under_the_labels_and_all_of_it_can_be_saved() {
    let Some((scratch, mut tab)) = browse_run() else { return };
    let text = tab.eval("one('main').textContent");
    let text = text.as_str().unwrap();
    assert!(
        text.contains(&format!("the weight of {MARKUP}"))
            && !text.contains("baseline")
            && !text.contains("-0.00")
    );
    for set in ["dev", "test"] {
        let score = scratch.json("exp/scores.json")["curve"][set][0]["score"].as_f64().unwrap();
        let [table, plot] = ["table[aria-label*=λ]", "figure[aria-label^=Interpolating]"]
            .map(|part| tab.eval(&format!("one('{part}').textContent")).to_string());
        assert!(
            table.contains(&format!("{:.2}", 100.0 * score))
                && plot.contains(&format!("{:.1}", 100.0 * score))
        );
    }
    tab.fill("[name=words]", MARKUP);
    let seen = tab.eval(
        "[one('#list').textContent.includes('<img/src=x>'), all('b, img').length, document.title]",
    );
    assert_eq!(seen, json!([true, 0, "Pronoun prediction, en-fr"]));

    assert_eq!(
        tab.eval(
            "all('.block').filter(block => block.querySelectorAll('[data-file]').length < 2).length"
        ),
        0
    );
    for file in ["test-f-scores-table.tex", "test-classes-table.csv", "lambda.svg", "lambda.pdf"] {
        tab.download(&format!("one('[data-file=\"{file}\"]')"));
    }
    assert_eq!(
        scratch.text("saved/test-f-scores-table.tex"),
        scratch.ok("compare exp --table f-scores --format latex")
    );
    assert!(scratch.text("saved/test-classes-table.csv").starts_with("class,gaps,"));
    for file in ["lambda.svg", "lambda.pdf"] {
        assert!(
            scratch.bytes(&format!("saved/{file}")) == scratch.bytes(&format!("exp/plots/{file}"))
        );
    }
}

#[test]
fn the_page_works_on_a_phone_on_paper_and_for_a_screen_reader() {
    let Some((_scratch, mut tab)) = browse_run() else { return };
    let tree = tab.call("Accessibility.getFullAXTree", json!({}));
    let named = |role: &str| {
        let nodes =
            tree["nodes"].as_array().unwrap().iter().filter(|node| node["role"]["value"] == role);
        nodes
            .map(|node| node["name"]["value"].as_str().is_some_and(|name| !name.is_empty()))
            .collect::<Vec<_>>()
    };
    for role in
        ["image", "table", "columnheader", "rowheader", "combobox", "searchbox", "button", "link"]
    {
        assert!(!named(role).is_empty() && !named(role).contains(&false), "{role}");
    }
    assert_eq!(tab.eval("all('svg > desc').length"), named("image").len());

    // Nothing but tables and plots scrolls sideways, and on paper not even those.
    let overflow = "document.documentElement.scrollWidth - document.documentElement.clientWidth";
    tab.resize(360);
    assert_eq!(tab.eval(overflow), 0);
    tab.resize(720);
    tab.call("Emulation.setEmulatedMedia", json!({ "media": "print" }));
    assert_eq!(tab.eval(overflow), 0);
    assert_eq!(tab.eval("getComputedStyle(one('.shaded')).printColorAdjust"), "exact");
}

/// Two documents. The gap in line 7 refers to line 1, and its network weighs three words.
fn browse_story() -> Option<(Scratch, Chromium)> {
    let scratch = Scratch::new();
    let mut tab = Chromium::start(&scratch)?;
    let plain = |source: &str| format!("\t\t{source}\tmot|NOM\t\ta\n");
    let lines = ["The old house stood .", "Two .", "Three .", "Four .", "Five .", "A tree fell ."]
        .map(plain)
        .concat()
        + "elle\t\tIt 's a well - known café , is n't it ?\tREPLACE_0 être|VER connu|ADJ\t0-0\ta\n"
        + "il\t\tIt rained on 7 days .\tREPLACE_0 pleuvoir|VER\t0-0\tb\n";
    scratch.put("story.data", lines);
    scratch.put(
        "labels.csv",
        "line,gap,type,antecedent_line,antecedent_start,antecedent_end\n7,1,anaphoric,1,1,2\n",
    );
    let (pair, file) =
        (Pair::builtin("en-fr").unwrap(), TaskFile::open(scratch.path("story.data")).unwrap());
    let (gaps, mut table) = (Gaps::read(&file, &pair).unwrap(), Posteriors::new(8));
    gaps.ids().iter().for_each(|&id| table.push(id, &[0.0, 1.0, 0.0, 3.0, 0.0, 0.0, 0.0, 0.0]));
    let mut entry = Entry::new("NN", table);
    let focus = |(line, word, weight)| Focus { place: Place { line, word }, weight };
    entry.focus = vec![[(1, 2, 0.05), (7, 6, 1e-6), (6, 1, 0.95)].map(focus).to_vec(), Vec::new()];
    let mut sigmoids = Entry::new("gates", entry.table.clone());
    sigmoids.focus =
        vec![[(6, 1, 0.999), (5, 0, 0.999)].map(focus).to_vec(), vec![focus((8, 4, 0.003))]];
    let mut options = Options::default();
    options.labels.read(&scratch.path("labels.csv"), &gaps).unwrap();
    let analysis =
        Analysis::new("test", &pair, &file, &gaps, vec![entry, sigmoids], options).unwrap();
    scratch.put("story.html", Rendered::new(&[analysis], None).unwrap().html);
    tab.open(&scratch, "story.html#examples");
    Some((scratch, tab))
}

#[test]
fn an_example_has_its_earlier_sentences_and_its_ranked_candidates() {
    let Some((_scratch, mut tab)) = browse_story() else { return };
    let context = "all('.context').map(one => [...one.querySelectorAll('.line, .note')].map(line => line.innerText).join(' '))";
    let start = "The document starts here.";
    assert_eq!(
        tab.eval(context),
        json!([format!("{start} 1 … 2 sentences left out … 4 5 6 7"), format!("{start} 8")])
    );
    tab.click("one('.earlier')");
    assert_eq!(tab.eval(context)[0], format!("{start} 1 2 3 4 5 6 7"));
    assert_eq!(
        tab.eval("[...one('.candidates').children].map(item => item.innerText)"),
        json!(["1. tree 95% (line 6)", "2. house 5% (line 1, gold)", "3. café 0.0001% (line 7)"])
    );
    assert!(
        tab.eval("one('.example').innerText")
            .to_string()
            .contains("Gold antecedent: old house in line 1")
    );
    tab.eval("one('[name=\"by.type\"]').focus()");
    tab.press("ArrowDown");
    assert_eq!(tab.eval("one('#count').innerText"), "1 of 2 gaps: type anaphoric");
}

#[test]
fn weights_are_explained_and_shaded_by_their_size() {
    let Some((_scratch, mut tab)) = browse_story() else { return };
    let own = "gates gives each candidate a weight of its own, from 0 to 100%, so these need not sum to 100%.";
    assert_eq!(
        tab.eval("all('.candidates').map(list => list.previousSibling.innerText)"),
        json!([
            "NN shares a weight of 100% among its candidates. Darker words weigh more.",
            format!("{own} It chose no single antecedent: 2 have over 50%."),
            "NN had no candidate, and so chose no antecedent.",
            format!("{own} It chose no antecedent: no weight reaches 10%."),
        ])
    );
    assert_eq!(tab.eval("all('.context .weighted').map(word => Number(word.style.getPropertyValue('--shade')).toFixed(3))"), json!(["0.050", "0.950", "0.000", "0.003"]));
}

#[test]
fn the_search_finds_text_as_it_is_typed_and_line_numbers() {
    let Some((_scratch, mut tab)) = browse_story() else { return };
    for (query, lines) in [
        ("It’s a well-known CAFE, isn't it?", &[7][..]),
        ("elle etre", &[7]),
        ("rain", &[8]),
        ("nedon", &[]),
        ("a tree", &[7]),
        ("old house", &[7]),
        ("three", &[]),
        ("?", &[7]),
        ("7", &[7, 8]),
        ("line 8", &[8]),
        ("(", &[]),
    ] {
        tab.fill("[name=words]", query);
        assert_eq!(
            tab.eval("all('.own .line').map(line => Number(line.innerText))"),
            json!(lines),
            "{query}"
        );
    }
    // All that typing was one step.
    tab.back();
    assert_eq!(tab.eval("[one('[name=words]').value, all('.example').length]"), json!(["", 2]));
}

#[test]
fn plots_of_forty_systems_keep_all_inside_and_apart() {
    let scratch = Scratch::with_sample();
    let Some(mut tab) = Chromium::start(&scratch) else { return };
    scratch.sh("cut -f1 test.en-fr.data > right.txt");
    let name = |seed| {
        format!("'attention-GRU200-lr0.001-with-a-very-long-name\u{fffe}<&>-seed{seed}=right.txt' ")
    };
    let systems: String = (1..=40).map(name).collect();
    scratch.ok(&format!("compare --gold test.en-fr.data --resamples 100 --plots plots {systems}"));
    tab.open(&scratch, "plots/gold-f-scores.svg");
    let seen = tab.eval(
        "{ const [whole, boxes] = [one('svg').getBoundingClientRect(), all('text').map(text => text.getBoundingClientRect())];
           const meet = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom - 2 && b.top < a.bottom - 2;
           return {
             errors: all('parsererror').length,
             outside: boxes.filter(box => box.left < 0 || box.top < 0 || box.right > whole.right || box.bottom > whole.bottom).length,
             overlapping: boxes.filter(a => boxes.some(b => meet(a, b))).length,
             names: new Set(all('text').map(text => text.textContent).filter(text => text.includes('seed'))).size,
             colours: new Set(all('rect').slice(1).map(bar => bar.getAttribute('fill'))).size,
             title: one('title').textContent,
           } }",
    );
    let title = "F by class, with 95% intervals, on test.en-fr.data";
    assert_eq!(
        seen,
        json!({ "errors": 0, "outside": 0, "overlapping": 0, "names": 40, "colours": 40, "title": title })
    );
    assert_eq!(scratch.text("plots/gold-f-scores.csv").lines().count(), 1 + 8 * 40);
}
