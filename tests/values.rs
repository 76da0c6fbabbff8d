//! Sets of values.

use nfg::model::program::Values;

#[test]
fn operations_agree_with_bit_masks() {
    let set = |mask: u32| (0..6).filter(|bit| mask >> bit & 1 == 1).collect::<Values>();
    for (a, b) in (0..64).flat_map(|a| (0..64).map(move |b| (a, b))) {
        assert_eq!(set(a).union(&set(b)), set(a | b));
        assert_eq!(set(a).intersection(&set(b)), set(a & b));
        assert_eq!(set(a).without(&set(b)), set(a & !b));
        assert_eq!(set(a).overlaps(&set(b)), a & b != 0);
        assert_eq!(set(a).is_subset(&set(b)), a & !b == 0);
        assert_eq!(set(a).complement().complement(), set(a));
        assert_eq!(set(a).len(), u64::from(a.count_ones()));
    }
}
