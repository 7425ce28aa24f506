//! Random schedules: no overshoot and no starvation with turns, and overshoot without them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Mutex;
use std::{panic, thread};

use disruption_guard::Millis;

use crate::duel::duel;
use crate::model::World;
use crate::oracle::excuses::CAPS;
use crate::plan::PROPAGATION;
use crate::random::{Family, schedule};
use crate::report::{Report, Sign};

/// From a seed and a `propagationDelay`.
type Generator = fn(u64, Millis) -> Rc<World>;

/// Runs the seeds on every core. The reports keep no answers.
fn survey(generate: Generator, seeds: Range<u64>, propagation_delay: Millis) -> BTreeMap<u64, Report> {
    let (seeds, reports) = (Mutex::new(seeds), Mutex::new(BTreeMap::new()));
    let next_seed = || seeds.lock().unwrap().next();
    let work = || {
        while let Some(seed) = next_seed() {
            let report = panic::catch_unwind(|| generate(seed, propagation_delay).run())
                .unwrap_or_else(|_| panic!("seed {seed} panicked"));
            reports.lock().unwrap().insert(seed, Report { answers: Vec::new(), ..report });
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });
    reports.into_inner().unwrap()
}

fn trace(generate: Generator, seed: u64) -> Vec<String> {
    let world = generate(seed, PROPAGATION);
    world.traced.set(true);
    let mut trace = vec![format!("{:?}", world.plan)];
    trace.extend(world.run().trace);
    trace
}

/// Runs `quick` seeds, or as many as the environment says. Prints the story of the first fault.
fn sound_reports(generate: Generator, quick: u64) -> BTreeMap<u64, Report> {
    let first = from_environment("SIMULATION_FIRST_SEED").unwrap_or(0);
    let count = from_environment("SIMULATION_SCHEDULES").unwrap_or(quick);
    let reports = survey(generate, first..first + count, PROPAGATION);
    let faults: Vec<(u64, &str)> = reports.iter().filter_map(|(seed, report)| Some((*seed, report.fault()?))).collect();
    for (seed, fault) in &faults {
        println!("seed {seed}: {fault}");
    }
    if let Some((seed, fault)) = faults.first() {
        let trace = trace(generate, *seed);
        let end = trace.iter().position(|line| line.contains("OVERSHOOT")).map_or(1000, |last| last + 1);
        println!("{}", trace[..end.min(trace.len())].join("\n"));
        panic!("{} of {count} schedules failed, first seed {seed}: {fault}", faults.len());
    }
    reports
}

/// `expected` says how often in 100 schedules each sign has to show.
fn assert_not_vacuous(title: &str, reports: Vec<Report>, expected: &[(Sign, usize)]) {
    let (schedules, mut total) = (reports.len(), Report::default());
    reports.into_iter().for_each(|report| total.absorb(report));
    println!("{title}: {schedules} schedules, {:?}", total.signs);
    // A replay of a few seeds is too short for averages.
    for (sign, in_100) in expected.iter().filter(|_| schedules >= 100) {
        assert!(100 * total.count(*sign) >= in_100 * schedules, "{title} schedules show too little {sign:?}");
    }
}

fn by_family(reports: BTreeMap<u64, Report>) -> BTreeMap<Family, Vec<Report>> {
    let mut families: BTreeMap<Family, Vec<Report>> = BTreeMap::new();
    for (seed, report) in reports {
        families.entry(Family::of(seed)).or_default().push(report);
    }
    families
}

fn from_environment(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number")))
}

fn expected_signs(family: Family) -> Vec<(Sign, usize)> {
    let pod_races =
        [(Sign::Resize, 5), (Sign::RoomUsedUp, 50), (Sign::RaceForLastRoom, 20), (Sign::RolloutDisruption, 5)];
    let own: &[_] = match family {
        Family::NodeQueue | Family::RefuseCordon => return vec![(Sign::NodeLimitReached, 50), (Sign::Refusal, 100)],
        Family::Conflicts => &[(Sign::EvictionConflict, 30), (Sign::LateEviction, 15)],
        Family::Settings => {
            &[(Sign::SimultaneousAdmissions, 10), (Sign::RecoveredBeforeCommit, 10), (Sign::AccessReview, 5)]
        }
        Family::Zones | Family::ZoneShares => &[(Sign::SeveralDownInOneZone, 30)],
        Family::WarmUp => &[(Sign::BesideWarmUp, 30)],
        Family::Units => &[(Sign::RestOfUnit, 50)],
        _ => &[],
    };
    [&[(Sign::Disruption, 200), (Sign::StaleList, 100), (Sign::FaultyWatch, 100)], &pod_races[..], own].concat()
}

#[test]
fn random_schedules_neither_overshoot_nor_starve() {
    let reports = sound_reports(schedule, 2500);
    for (excuse, cap) in CAPS {
        let count: usize = reports.values().map(|report| report.count(excuse)).sum();
        let seeds: Vec<_> =
            reports.iter().filter(|(_, report)| report.count(excuse) > 0).map(|(seed, _)| seed).collect();
        println!(
            "{excuse:?}: {count} overshoots in {} schedules, first {:?}",
            seeds.len(),
            &seeds[..seeds.len().min(5)]
        );
        // One schedule can have a few, so a short run gets a margin.
        assert!(count <= 3 + cap * reports.len() / 100_000, "{excuse:?} is over its cap");
    }
    for (family, reports) in by_family(reports) {
        assert_not_vacuous(&format!("{family:?}"), reports, &expected_signs(family));
    }
}

#[test]
fn duels_neither_overshoot_nor_starve() {
    let reports = sound_reports(duel, 12_000).into_values().collect();
    assert_not_vacuous("Duel", reports, &[(Sign::RaceForLastRoom, 20), (Sign::RecoveredBeforeCommit, 5)]);
}

#[test]
fn every_family_overshoots_with_the_waiting_switched_off() {
    for (family, reports) in by_family(survey(schedule, 0..800, 0)) {
        let count = reports.iter().filter(|report| !report.overshoots.is_empty()).count();
        println!("{family:?}: {count} of {} schedules overshoot", reports.len());
        assert!(count > 0, "{family:?} schedules have no race that turns decide");
    }
}

#[test]
fn a_seed_replays_exactly() {
    for seed in 0..16 {
        assert_eq!(trace(schedule, seed), trace(schedule, seed), "seed {seed}");
    }
}
