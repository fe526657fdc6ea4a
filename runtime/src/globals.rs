//! The `declare` clauses of globals, which constructors give before the program can choose among several devices.
//! Each device performs them when it is first used.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use crate::abi::Clause;
use crate::data::Variable;
use crate::memory;
use crate::process::lock;
use crate::site::Site;

static DECLARATIONS: Mutex<Vec<Arc<Declaration>>> = Mutex::new(Vec::new());
static COUNT: AtomicUsize = AtomicUsize::new(0);

pub(crate) struct Declaration {
    pub(crate) site: Site,
    pub(crate) clause: Clause,
    pub(crate) variable: Variable,
    /// For `copyin`, the bytes of the variable's span when it was declared, unless they were all zero.
    pub(crate) initial: Option<Vec<u8>>,
}

pub(crate) fn declare(site: Site, clause: Clause, variable: Variable) {
    let mut declarations = lock(&DECLARATIONS);
    let is_same = |old: &Variable| (&old.section, &old.pointer) == (&variable.section, &variable.pointer);
    if declarations.iter().any(|old| old.clause == clause && is_same(&old.variable)) {
        return;
    }
    let (mut clause, mut initial, span) = (clause, None, variable.section.span());
    if clause.action() == Clause::MAP && clause.has(Clause::TO_DEVICE) {
        let bytes = memory::bytes(span.start, span.len());
        initial = bytes.iter().any(|&byte| byte != 0).then(|| bytes.to_vec());
        clause = clause.without(Clause::TO_DEVICE).with(if initial.is_none() { Clause::ZERO } else { 0 });
    }
    declarations.push(Arc::new(Declaration { site, clause, variable, initial }));
    COUNT.store(declarations.len(), Relaxed);
}

pub(crate) fn count() -> usize {
    COUNT.load(Relaxed)
}

/// The declarations after the first `known`.
pub(crate) fn after(known: usize) -> Vec<Arc<Declaration>> {
    lock(&DECLARATIONS)[known..].to_vec()
}
