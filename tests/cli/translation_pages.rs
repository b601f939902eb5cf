//! The pages of `score-mt` and `audit` in a browser.

use serde_json::{Value, json};

use crate::chromium::Chromium;
use crate::harness::Scratch;

/// How many pronouns the status line says there are, and how many are shown.
fn counts(tab: &mut Chromium) -> Value {
    tab.eval("[parseInt(one('#count').textContent), all('.example').length]")
}

/// The links that open nothing, or another number of pronouns than they show.
const MISLEADING_LINKS: &str = "all('td a').filter(link => {
    link.click();
    const found = parseInt(one('#count').textContent);
    return !found || (/^\\d+$/.test(link.textContent) && found !== Number(link.textContent));
}).map(link => link.hash)";

#[test]
fn every_link_of_the_scores_opens_its_pronouns() {
    let scratch = Scratch::new();
    let Some(mut tab) = Chromium::start(&scratch) else { return };
    // Identical, equivalent, different, OTHER in both, and missing.
    scratch.put("doc.en", "It is <b>so\n".repeat(50));
    scratch.put("ref.fr", "Il est\nC'est vrai\nElle est\nTout est\nIl est\n".repeat(10));
    scratch
        .put("some/long/path/ours.fr", "Il est\nIl est\n=Il </script>\nTout est\nest\n".repeat(10));
    scratch.put("ref.links", "0-0\n".repeat(50));
    scratch.put("ours.links", "0-0\n0-0\n0-0\n0-0\n\n".repeat(10));
    let links = "--alignment ref.links --alignment ours.links --alignment ref.links";
    scratch.ok(&format!("score-mt --source doc.en --reference ref.fr some/long/path/ours.fr ref.fr {links} --html page.html"));
    tab.open(&scratch, "page.html");
    let text = tab.eval("document.querySelector('main').textContent");
    assert!(
        ["gold", "gap", "oracle", "path", ".fr"]
            .iter()
            .all(|word| !text.as_str().unwrap().contains(word)),
        "{text}"
    );
    assert_eq!(counts(&mut tab), json!([50, 25]));
    tab.click("one('#more')");
    assert_eq!((counts(&mut tab), tab.eval("one('#more').hidden")), (json!([50, 50]), json!(true)));

    assert_eq!(tab.eval(MISLEADING_LINKS), json!([]));
    assert_eq!(
        tab.eval("all('table[aria-label=Cases] a').map(link => link.textContent)"),
        json!(["10", "40", "10", "20", "10", "10"])
    );
    for (case, shown) in [("equivalent", "Il est"), ("missing+in+translation", "est")] {
        tab.open(&scratch, &format!("page.html#case1={case}"));
        assert_eq!(
            (counts(&mut tab), tab.eval("all('.written')[2].textContent")),
            (json!([10, 10]), json!(shown))
        );
    }
    tab.open(&scratch, "page.html#verdict1=not+scored");
    assert_eq!(tab.eval("one('.example h3').textContent"), "Line 4: It → (no pronoun)");

    tab.open(&scratch, "page.html");
    tab.fill("[name=words]", "c’est");
    assert_eq!(counts(&mut tab)[0], 20);
    tab.back();
    tab.click("one('table[aria-label=Verdicts] a[href*=wrong]')");
    tab.download("one('#export')");
    let saved = scratch.text("saved/pronouns.csv");
    assert_eq!(
        saved.lines().nth(1),
        Some("ours,3,1,3,wrong pronoun,Il,Elle,It is <b>so,'=Il </script>")
    );
    assert_eq!((saved.lines().count(), tab.eval("all('main b').length")), (21, json!(0)));
}

#[cfg(feature = "networks")]
#[test]
fn an_audit_explains_doubt_saves_its_list_and_may_be_empty() {
    let scratch = Scratch::new();
    let Some(mut tab) = Chromium::start(&scratch) else { return };
    scratch.put("doc.en", "Is it <b>new?\n".repeat(30));
    scratch.put("a.fr", "Est-il <b>neuf ?\n".repeat(30));
    scratch.put("b.fr", "Est-elle neuve ?\n".repeat(30));
    let audit = format!("{} --translation a.fr b.fr --html page.html", crate::audit::AUDIT);
    let csv = scratch.ok(&format!("{audit} --format csv"));
    tab.open(&scratch, "page.html");
    assert!(
        tab.eval("one('header').textContent")
            .as_str()
            .unwrap()
            .contains("doubt is the probability that it is wrong")
    );
    assert_eq!(counts(&mut tab), json!([60, 25]));
    tab.download("one('#export')");
    assert_eq!(scratch.text("saved/pronouns.csv"), csv.replace(".fr", ""));
    assert_eq!(tab.eval(MISLEADING_LINKS), json!([]));
    tab.open(&scratch, "page.html#system=a");
    assert_eq!(
        tab.eval("[all('.written')[1].textContent, all('main b').length]"),
        json!(["Est-il <b>neuf ?", 0])
    );

    scratch.ok(&audit.replace("--threshold 0", "--threshold 1"));
    tab.open(&scratch, "page.html");
    assert_eq!(
        tab.eval("[one('#count').textContent, one('#export').disabled, all('td a').length]"),
        json!(["There is no pronoun to list.", true, 0])
    );
}
