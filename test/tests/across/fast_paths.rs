//! No fast path changes a tree.

use treewright::raw::FastPath;
use treewright_test::ours;

use crate::languages::ALL;

#[test]
fn trees_are_the_same_with_each_fast_path_off() {
    let choices = FastPath::ALL.chunks(1).chain([&FastPath::ALL[..]]);
    let choices = Vec::from_iter(choices);
    for subject in ALL {
        let samples = subject.samples(40);
        for language in subject.both_ways() {
            let parse_all = |off: &[FastPath]| {
                FastPath::turn_off(off);
                // One parser for all, so that its caches come into play.
                let parser = &mut ours::parser(&language);
                Vec::from_iter(
                    samples
                        .iter()
                        .map(|it| ours::reparse(parser, &it.text, None)),
                )
            };
            let expected = parse_all(&[]);
            for off in &choices {
                for ((tree, right), sample) in parse_all(off).iter().zip(&expected).zip(&samples) {
                    let difference = ours::outline(tree).difference(&ours::outline(right));
                    assert_eq!(difference, None, "{} without {off:?}", sample.name);
                }
            }
        }
    }
}
