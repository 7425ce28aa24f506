use proptest::prelude::*;

use crate::model::amount::{Amount, Limit};
use crate::model::pace::PaceLimits;
use crate::objects::resources::Quantity;

fn amount() -> impl Strategy<Value = Amount> {
    prop_oneof![(0..400_u32).prop_map(Amount::Count), (0..=100_u32).prop_map(Amount::Percent)]
}

fn limit() -> impl Strategy<Value = Limit> {
    prop_oneof![amount().prop_map(Limit::MinAvailable), amount().prop_map(Limit::MaxUnavailable), Just(Limit::Quorum)]
}

fn pace_limits() -> impl Strategy<Value = PaceLimits> {
    let ceiling = proptest::option::of(amount().prop_filter("settings refuse a ceiling of 0", |max| !max.is_zero()));
    (proptest::option::of(amount()), ceiling)
        .prop_map(|(min_parallel, max_parallel)| PaceLimits { min_parallel, max_parallel })
}

proptest! {
    #![proptest_config(super::config())]

    #[test]
    fn a_percentage_rounds_to_the_nearest_whole_pod_on_its_side(percent in 0..=100_usize, total in 0..200_000_usize) {
        let amount = Amount::Percent(u32::try_from(percent).unwrap());
        let (exact, up, down) = (percent * total, amount.rounded_up(total) * 100, amount.rounded_down(total) * 100);
        prop_assert!((exact..exact + 100).contains(&up));
        prop_assert!((down..down + 100).contains(&exact));
    }

    #[test]
    fn a_quorum_is_the_smallest_majority(size in 1..10_000_usize) {
        let floor = Limit::Quorum.floor(size);
        prop_assert!(2 * floor > size && 2 * (floor - 1) <= size);
    }

    /// The budget checks rely on this to skip listing a workload's siblings.
    #[test]
    fn another_replica_never_takes_room_away(limit in limit(), size in 0..500_usize) {
        prop_assert!(limit.room(size) <= limit.room(size + 1));
    }

    #[test]
    fn always_closed_means_no_room_at_any_size(limit in limit()) {
        prop_assert_eq!(limit.is_always_closed(), limit.room(100_000) == 0);
    }

    #[test]
    fn an_amount_reads_back_as_it_is_written(amount in amount()) {
        prop_assert_eq!(serde_json::from_value::<Amount>(amount.to_string().into()).unwrap(), amount);
    }

    #[test]
    fn a_rollout_takes_as_many_waves_as_counting_them_does(strategy in amount(), nodes in 0..3000_usize) {
        let width = match strategy {
            Amount::Count(count) => f64::from(count),
            Amount::Percent(percent) => (f64::from(percent) * nodes as f64 / 100.0).ceil(),
        };
        let waves = (0..nodes).step_by((width as usize).max(1)).count();
        prop_assert_eq!(PaceLimits::default().resolve(strategy, nodes).waves(), waves);
    }

    #[test]
    fn the_value_that_a_refusal_suggests_passes(limits in pace_limits(), strategy in amount(), nodes in 1..3000_usize) {
        let refused = limits.resolve(strategy, nodes);
        for suggested in [refused.floor, refused.ceiling] {
            let pace = limits.resolve(Amount::Count(u32::try_from(suggested).unwrap()), nodes);
            prop_assert!((pace.floor..=pace.ceiling).contains(&pace.parallel), "{pace:?}");
        }
    }

    #[test]
    fn skipping_the_node_count_never_hides_a_violation(limits in pace_limits(), strategy in amount(), nodes in 0..3000_usize) {
        let pace = limits.resolve(strategy, nodes);
        prop_assert!(!limits.always_allow(strategy) || (pace.floor..=pace.ceiling).contains(&pace.parallel), "{pace:?}");
    }

    #[test]
    fn quantities_compare_by_value(number in 1..100_000_u64) {
        let value = |text: String| Quantity::parse(&text).unwrap();
        prop_assert_eq!(value(format!("{number}Gi")), value((number << 30).to_string()));
        prop_assert_eq!(value(format!("{number}M")), value(format!("{number}e6")));
        prop_assert_eq!(value(format!("{number}m")), value(format!("{}.{:03}", number / 1000, number % 1000)));
        prop_assert_eq!(value(format!("{number}.5Ki")), value((number * 1024 + 512).to_string()));
        prop_assert_ne!(value(format!("{number}Gi")), value(format!("{number}G")));
    }
}

#[test]
fn nonsense_is_no_quantity() {
    for text in ["", "1GB", "1.2.3", "1e", "1e999", "1 Gi", "١"] {
        assert_eq!(Quantity::parse(text), None, "{text}");
    }
}
