//! Finding the answer on the report's page, and getting around it. Pages are opened by `file://`.

use serde_json::json;

use crate::chromium::Chromium;
use crate::harness::Scratch;
use crate::verdict::{COMPARE, five_systems};

const RUN: &str = "run --train train.en-fr.data --dev dev.en-fr.data --test test.en-fr.data --recipe ngrams --out exp";
const COUNT: &str = "parseInt(one('#count').textContent)";

fn browse_five() -> Option<(Scratch, Chromium)> {
    let scratch = five_systems();
    let mut tab = Chromium::start(&scratch)?;
    scratch.sh("sed -i 's/talk-/the-same-long-start-of-every-name-of-a-talk-/' d.en-de.data");
    scratch.ok(&format!("{COMPARE} es.txt er.txt right.txt man.txt other=es.txt --html page.html"));
    tab.open(&scratch, "page.html");
    Some((scratch, tab))
}

#[test]
fn five_german_systems_lead_with_a_significant_verdict_and_table_1() {
    let Some((_scratch, mut tab)) = browse_five() else { return };
    assert_eq!(
        tab.eval("[location.protocol, one('#verdict p').innerText]"),
        json!([
            "file:",
            "On d.en-de.data, right has the best macro-R, 100.00%; its lead of 20.00 points over er is significant (p = 0.0010)."
        ])
    );
    let shown = "all('table').filter(table => table.checkVisibility())";
    assert_eq!(
        tab.eval(&format!("{shown}.map(table => [table.ariaLabel, table.getBoundingClientRect().bottom < innerHeight])")),
        json!([["F-scores (%) on d.en-de.data", true]])
    );
    assert_eq!(tab.eval("all('table[aria-label=Scores] strong').map(best => best.closest('tr').cells[0].textContent)"), json!(["right"]));

    // The F of `es` is lowered by the gaps that are wrongly called so, though none of its own is missed.
    tab.click("one('table').rows[3].cells[2].firstChild");
    assert_eq!(
        tab.eval(&format!("[{COUNT}, one('.example h3').innerText]")),
        json!([20, "Line 1: It → er"])
    );
    tab.open_all();
    tab.click("one('table[aria-label=\"Differences in macro-R by document\"] td:last-child a')");
    assert_eq!(tab.eval(COUNT), 1);
}

#[test]
fn on_a_phone_each_row_keeps_its_whole_name_in_view() {
    let Some((_scratch, mut tab)) = browse_five() else { return };
    tab.resize(360);
    tab.open_all();
    let hidden = tab.eval(
        "{ all('.wide').forEach(wide => wide.scrollLeft = wide.scrollWidth);
           const isHidden = name => {
             const [box, before] = [name, name.previousElementSibling].map(cell => cell?.getBoundingClientRect());
             return name.scrollWidth > name.clientWidth + 1 || box.left < (before?.right ?? 0) - 1 || box.right > 240;
           };
           return [all('th[scope=row]').length > 200, all('th[scope=row]').filter(isHidden).map(name => name.textContent)] }",
    );
    assert_eq!(hidden, json!([true, []]));
}

#[test]
fn the_navigation_stays_in_view_and_back_restores_the_focus() {
    let scratch = Scratch::with_sample();
    let Some(mut tab) = Chromium::start(&scratch) else { return };
    scratch.ok(RUN);
    tab.open(&scratch, "exp/report.html");
    assert!(tab.eval("document.documentElement.scrollHeight").as_u64().unwrap() < 1800);
    let stops = (1..).find(|_| {
        tab.press("Tab");
        tab.eval("document.activeElement.matches('#examples > summary')") == true
    });
    assert!(stops < Some(35), "{stops:?}");

    tab.eval("one('td a').focus()");
    ["ArrowDown", "ArrowRight", "Enter"].into_iter().for_each(|key| tab.press(key));
    let filters = "set=test&class=elle&verdict2=wrong";
    let place = "[location.hash, document.activeElement.id || document.activeElement.innerText, one('nav').getBoundingClientRect().top]";
    assert_eq!(tab.eval(place), json!([format!("#{filters}"), "count", 0]));
    tab.click("one('nav [href=\"#mix\"]')");
    assert_eq!(tab.eval(place), json!([format!("#mix&{filters}"), "The mix", 0]));
    tab.back();
    assert_eq!(tab.eval(place), json!([format!("#{filters}"), "mix", 0]));
    tab.back();
    assert_eq!(
        tab.eval("[location.hash, document.activeElement.hash]"),
        json!(["", format!("#{filters}")])
    );

    tab.open(&scratch, "exp/report.html#mix");
    assert_eq!(tab.eval("[one('#mix').open, one('#ignored').textContent]"), json!([true, ""]));
    tab.open(&scratch, "exp/report.html#gold=ella&colour=red&set=train&verdict1=right");
    assert_eq!(
        tab.eval("one('#ignored').innerText"),
        "This page has no filter “gold=ella” or “colour=red” or “set=train”, so that part of the address is ignored."
    );
}

#[test]
fn a_lambda_off_the_grid_has_its_row_and_its_mark() {
    let scratch = Scratch::with_sample();
    let Some(mut tab) = Chromium::start(&scratch) else { return };
    scratch.ok(&format!("{RUN} --set combine.method=grid --lambda 0.37"));
    tab.open(&scratch, "exp/report.html#mix");
    let scores = scratch.json("exp/scores.json");
    let [dev, test] = ["dev", "test"].map(|set| {
        format!("{:.2}", 100.0 * scores[set]["combined"]["macro_recall"].as_f64().unwrap())
    });
    let starred = "all('table[aria-label*=λ] tr').map(row => [...row.cells].map(cell => cell.innerText)).filter(row => row[3] === '*')";
    assert_eq!(tab.eval(starred), json!([["0.37", dev, test, "*"]]));
    let said = tab.eval("[one('#mix svg').textContent.includes('chosen: λ = 0.37'), one('#verdict').innerText.includes('the chosen 0.37')]");
    assert_eq!(said, json!([true, true]));
}
