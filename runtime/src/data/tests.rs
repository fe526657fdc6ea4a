//! The data environment against examples, and against a model that knows nothing of tables or addresses.

use std::ops::Range;

use proptest::prelude::*;

use super::*;
use crate::descriptor::tests::words;
use crate::device::{DISCRETE, POISON};
use crate::site::Text;

const COPYIN: Clause = Clause::MAP.with(Clause::TO_DEVICE);
const COPYOUT: Clause = Clause::MAP.with(Clause::TO_HOST);
const ENTER: Clause = COPYIN.with(Clause::DYNAMIC);

fn address<T>(data: &mut [T]) -> usize {
    data.as_mut_ptr().expose_provenance()
}

fn cells(base: usize, range: Range<usize>) -> Variable {
    Variable::direct(Text::UNKNOWN, Section { base, ..Section::bytes(base + 4 * range.start, 4 * range.len()) })
}

fn cell(base: usize, index: usize) -> u32 {
    u32::from_ne_bytes(memory::bytes(base + 4 * index, 4).try_into().unwrap())
}

fn scope() -> Scope {
    Scope::new(Text::UNKNOWN, Queue::Sync, Queue::Sync)
}

/// An environment whose plans are performed at once, as a context does it.
struct Eager(Environment);

fn environment() -> Eager {
    Eager(Environment::new(&DISCRETE, true))
}

impl Eager {
    fn apply(&mut self, scope: &mut Scope, clause: Clause, variable: Variable) -> Result<usize, Finding> {
        let held = self.0.hold_if_plain(scope, clause, &variable);
        held.map_or_else(|| self.0.apply(scope, clause, variable).inspect(|_| self.perform()), Ok)
    }

    fn close(&mut self, scope: Scope) {
        self.0.close(&scope);
        self.perform();
    }

    fn perform(&mut self) {
        let restarted = self.0.take_plan().map_or_else(Vec::new, |plan| plan.perform(&DISCRETE).unwrap());
        self.0.flights.clear();
        restarted.into_iter().for_each(|pointer| self.0.restart_attachment(pointer));
    }

    fn device_address(&self, host: usize) -> Option<usize> {
        self.0.table.device_address(host).map(DevicePtr::address)
    }
}

fn run(environment: &mut Eager, clause: Clause, variable: Variable) -> Result<usize, Kind> {
    let mut scope = scope();
    let address = environment.apply(&mut scope, clause, variable).map_err(|fault| fault.kind)?;
    environment.close(scope);
    Ok(address)
}

fn allocatable(words: &mut [usize]) -> Variable {
    let descriptor = Descriptor(address(words));
    Variable::behind(Text::UNKNOWN, descriptor, descriptor.whole())
}

#[test]
fn the_clauses_of_one_directive_act_together() {
    for clauses in [[COPYIN, COPYOUT], [COPYOUT, COPYIN]] {
        let (mut environment, mut scope, mut data) = (environment(), scope(), [5_u32]);
        let host = address(&mut data);
        let [device, _] = clauses.map(|clause| environment.apply(&mut scope, clause, cells(host, 0..1)).unwrap());
        memory::write(device, &(cell(device, 0) + 1).to_ne_bytes());
        environment.close(scope);
        assert_eq!(cell(host, 0), 6);
    }
}

#[test]
fn an_expected_whole_shares_the_block_of_its_part() {
    let (mut environment, mut scope, mut data) = (environment(), scope(), [1_u32, 2, 3, 4]);
    let (host, implicit) = (address(&mut data), COPYIN | Clause::TO_HOST | Clause::ANY_PART);
    for range in [1..2, 0..4] {
        scope.expect(&cells(host, range).section);
    }
    let [part, whole] = [1..2, 0..4].map(|range| environment.apply(&mut scope, implicit, cells(host, range)).unwrap());
    assert!(part == whole && whole != host && cell(whole, 3) == 4);
    memory::write(whole, &9_u32.to_ne_bytes());
    environment.close(scope);
    assert_eq!((cell(host, 0), environment.0.table.iter().count()), (9, 0));
}

#[test]
fn data_in_place_serves_its_aliases_and_stays_out_of_the_table() {
    let (mut environment, mut scope, mut data) = (environment(), scope(), [0_u32; 8]);
    let host = address(&mut data);
    let mut apply = |clause, range| environment.apply(&mut scope, clause, cells(host, range)).map_err(|it| it.kind);
    assert_eq!(apply(COPYIN | Clause::TO_HOST | Clause::IN_PLACE, 0..4), Ok(host));
    assert_eq!([Clause::PRESENT, COPYOUT].map(|clause| apply(clause, 1..3)), [Ok(host); 2]);
    assert_eq!(apply(COPYIN, 2..6), Err(Kind::PartiallyPresent));
    assert_eq!(environment.0.table.iter().count(), 0);
}

#[test]
fn a_pointer_stays_attached_until_its_count_is_zero() {
    let (mut environment, mut data) = (environment(), [0_u32; 4]);
    let host = address(&mut data);
    let mut parent = words(host, &[4]);
    let whole_parent = cells(address(&mut parent), 0..12);
    let parent_copy = run(&mut environment, ENTER, whole_parent.clone()).unwrap();
    let device = run(&mut environment, ENTER, allocatable(&mut parent)).unwrap();
    run(&mut environment, Clause::ATTACH.with(Clause::DYNAMIC), allocatable(&mut parent)).unwrap();

    run(&mut environment, Clause::UPDATE.with(Clause::TO_HOST), whole_parent).unwrap();
    assert_eq!(memory::read_address(address(&mut parent)), host);
    for expected in [device, host] {
        run(&mut environment, Clause::DETACH, allocatable(&mut parent)).unwrap();
        assert_eq!(memory::read_address(parent_copy), expected);
    }
}

#[test]
fn a_declared_allocatable_is_followed_to_new_storage() {
    let (mut environment, mut old, mut new) = (environment(), [0_u32; 4], [0_u32; 4]);
    let (old, new) = (address(&mut old), address(&mut new));
    let mut descriptor = words(old, &[4]);
    run(&mut environment, Clause::DECLARE.with(Clause::PERMANENT), allocatable(&mut descriptor)).unwrap();
    assert!(run(&mut environment, Clause::PRESENT, cells(old, 0..4)).is_ok());

    descriptor[0] = new;
    let variable = allocatable(&mut descriptor);
    let device = run(&mut environment, Clause::PRESENT, variable).unwrap();
    assert_eq!(environment.device_address(address(&mut descriptor)).map(memory::read_address), Some(device));
    assert_eq!(run(&mut environment, Clause::PRESENT, cells(old, 0..4)), Err(Kind::NotPresent));
}

#[test]
fn a_clause_waits_only_for_plans_that_concern_its_data() {
    let (Eager(mut environment), mut data) = (environment(), [0_u32; 8]);
    let host = address(&mut data);
    environment.apply(&mut scope(), ENTER, cells(host, 0..4)).unwrap();
    let plan = environment.take_plan().unwrap();
    assert!(environment.in_flight(&cells(host, 3..4)).is_some() && environment.in_flight(&cells(host, 4..8)).is_none());
    plan.perform(&DISCRETE).unwrap();
    assert!(environment.in_flight(&cells(host, 3..4)).is_none());
}

const CELLS: usize = 8;

#[derive(Clone, Debug)]
enum Step {
    Open { copy_in: bool, copy_out: bool },
    Close,
    Enter { copy: bool },
    Exit { copy: bool, finalize: bool },
    Update { to_device: bool },
    HostWrite(u32),
    DeviceWrite(u32),
}

/// OpenACC's rules, cell by cell. Cells that were mapped together name the same pair of counts.
#[derive(Default)]
struct Model {
    host: [u32; CELLS],
    device: [u32; CELLS],
    owner: [Option<usize>; CELLS],
    counts: Vec<(u32, u32)>,
    regions: Vec<(Range<usize>, bool)>,
}

impl Model {
    fn step(&mut self, step: &Step, range: Range<usize>) -> Result<(), Kind> {
        let owner = self.owner[range.start];
        match *step {
            Step::HostWrite(value) => self.host[range.start] = value,
            Step::DeviceWrite(value) => self.device[range.start] = value,
            Step::Close => {
                if let Some((range, copy)) = self.regions.pop() {
                    self.counts[self.owner[range.start].unwrap()].0 -= 1;
                    self.settle(range, copy);
                }
            }
            _ if range.clone().any(|index| self.owner[index] != owner) => return Err(Kind::PartiallyPresent),
            Step::Open { copy_in, copy_out } => {
                self.present_or_create(range.clone(), copy_in).0 += 1;
                self.regions.push((range, copy_out));
            }
            Step::Enter { copy } => self.present_or_create(range, copy).1 += 1,
            Step::Exit { copy, finalize } => {
                if let Some((_, dynamic)) = owner.map(|owner| &mut self.counts[owner]) {
                    *dynamic = if finalize { 0 } else { dynamic.saturating_sub(1) };
                    self.settle(range, copy);
                }
            }
            Step::Update { .. } if owner.is_none() => return Err(Kind::NotPresent),
            Step::Update { to_device: true } => range.for_each(|index| self.device[index] = self.host[index]),
            Step::Update { to_device: false } => range.for_each(|index| self.host[index] = self.device[index]),
        }
        Ok(())
    }

    fn present_or_create(&mut self, range: Range<usize>, copy: bool) -> &mut (u32, u32) {
        if self.owner[range.start].is_none() {
            for index in range.clone() {
                self.owner[index] = Some(self.counts.len());
                self.device[index] = if copy { self.host[index] } else { u32::from_ne_bytes(POISON) };
            }
            self.counts.push((0, 0));
        }
        &mut self.counts[self.owner[range.start].unwrap()]
    }

    fn settle(&mut self, range: Range<usize>, copy: bool) {
        let owner = self.owner[range.start];
        if self.counts[owner.unwrap()] == (0, 0) {
            range.filter(|_| copy).for_each(|index| self.host[index] = self.device[index]);
            self.owner = self.owner.map(|other| other.filter(|_| other != owner));
        }
    }
}

fn perform(environment: &mut Eager, open: &mut Vec<Scope>, step: &Step, variable: Variable) -> Result<(), Kind> {
    let flag = |wanted: bool, flag: u32| if wanted { flag } else { 0 };
    let first = variable.section.first;
    let clause = match *step {
        Step::Open { copy_in, copy_out } => {
            let mut scope = scope();
            let clause = Clause::MAP.with(flag(copy_in, Clause::TO_DEVICE) | flag(copy_out, Clause::TO_HOST));
            environment.apply(&mut scope, clause, variable).map_err(|fault| fault.kind)?;
            open.push(scope);
            return Ok(());
        }
        Step::Close => {
            open.pop().into_iter().for_each(|scope| environment.close(scope));
            return Ok(());
        }
        Step::HostWrite(value) | Step::DeviceWrite(value) => {
            let on_host = matches!(step, Step::HostWrite(_));
            let target = if on_host { Some(first) } else { environment.device_address(first) };
            target.into_iter().for_each(|target| memory::write(target, &value.to_ne_bytes()));
            return Ok(());
        }
        Step::Enter { copy } => Clause::MAP.with(Clause::DYNAMIC | flag(copy, Clause::TO_DEVICE)),
        Step::Exit { copy, finalize } => {
            Clause::UNMAP.with(flag(copy, Clause::TO_HOST) | flag(finalize, Clause::FINALIZE))
        }
        Step::Update { to_device } => Clause::UPDATE.with(if to_device { Clause::TO_DEVICE } else { Clause::TO_HOST }),
    };
    run(environment, clause, variable).map(drop)
}

fn steps() -> impl Strategy<Value = Vec<(Step, Range<usize>)>> {
    let step = prop_oneof![
        any::<(bool, bool)>().prop_map(|(copy_in, copy_out)| Step::Open { copy_in, copy_out }),
        Just(Step::Close),
        any::<bool>().prop_map(|copy| Step::Enter { copy }),
        any::<(bool, bool)>().prop_map(|(copy, finalize)| Step::Exit { copy, finalize }),
        any::<bool>().prop_map(|to_device| Step::Update { to_device }),
        any::<u32>().prop_map(Step::HostWrite),
        any::<u32>().prop_map(Step::DeviceWrite),
    ];
    let range = (0..CELLS, 1..4_usize).prop_map(|(start, len)| start..CELLS.min(start + len));
    prop::collection::vec((step, range), 0..60)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn the_present_table_agrees_with_the_model(steps in steps()) {
        let (mut environment, mut open, mut model) = (environment(), Vec::new(), Model::default());
        let mut data = [0_u32; CELLS];
        let host = address(&mut data);
        for (step, range) in steps {
            let outcome = perform(&mut environment, &mut open, &step, cells(host, range.clone()));
            prop_assert_eq!(outcome, model.step(&step, range));
            for index in 0..CELLS {
                let at = host + 4 * index;
                let actual = environment.0.table.find(&(at..at)).map(|(_, mapping)| {
                    let device = mapping.translate(at);
                    let counts = (mapping.structured as u32, mapping.dynamic as u32);
                    (counts, cell(device.address(), 0), environment.0.table.host_address(device))
                });
                let expected = model.owner[index].map(|owner| (model.counts[owner], model.device[index], Some(at)));
                prop_assert_eq!((cell(host, index), actual), (model.host[index], expected));
            }
        }
    }
}
