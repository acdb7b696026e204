//! The README's chart.

#[test]
fn it_shows_the_figures_of_the_manual() {
    let drawn = treewright_test::chart::draw(include_str!("../../../docs/performance.md")).unwrap();
    assert_eq!(drawn, include_str!("../../../docs/speed.svg"));
}
