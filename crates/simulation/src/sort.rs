//! A radix sort, since comparison sorts would take a fifth of the simulation's time.

const DIGIT_BITS: u32 = 9;
/// Enough for a VELO sensor, column and row, and for any other detector's channels.
const KEY_BITS: u32 = 3 * DIGIT_BITS;

/// Sorts by a key of at most 27 bits, and keeps the order of items with equal keys.
pub fn sort_by_channel<T: Copy>(items: &mut Vec<T>, key: impl Fn(&T) -> u32) {
    let mut sorted = items.clone();
    for shift in (0..KEY_BITS).step_by(DIGIT_BITS as usize) {
        let digit = |item: &T| (key(item) >> shift) as usize % (1 << DIGIT_BITS);
        let mut places = [0; 1 << DIGIT_BITS];
        for item in items.iter() {
            places[digit(item)] += 1;
        }
        let mut total = 0;
        for place in &mut places {
            (*place, total) = (total, total + *place);
        }
        for item in items.iter() {
            let place = &mut places[digit(item)];
            sorted[*place] = *item;
            *place += 1;
        }
        std::mem::swap(items, &mut sorted);
    }
}
