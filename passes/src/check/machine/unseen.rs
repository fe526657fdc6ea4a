//! Calls that are not followed: of code that we do not have, and of procedures that recur or have had their share.

use accolade_dialects::fir::mangle;

use super::{Launch, Machine};
use crate::analysis::summary::{Argument, Call, Callee, Intent, PathId, Written};
use crate::check::coverage::Reason;
use crate::check::logic::{Guard, Premise, Supposition, Trust};
use crate::check::memory::{Identity, Region, State, Window};
use crate::check::resolve::Resolved;

impl Machine<'_> {
    pub(super) fn call_missing(&mut self, state: &mut State, call: &Call, callee: Resolved) {
        let site = self.site(call.spot);
        match (callee, &call.callee) {
            (Resolved::Assumed, Callee::Symbol(symbol)) => {
                self.lose_track(site, Reason::Assumed(mangle::source_name(symbol).to_owned()));
                self.assumed = Some(site);
            }
            (Resolved::Unknown, Callee::Symbol(symbol)) => {
                self.lose_track(site, Reason::Missing(mangle::source_name(symbol).to_owned()))
            }
            (Resolved::Unknown, _) => self.lose_track(site, Reason::UnknownCallee),
            _ => {}
        }
        // Fortran that we lack may have directives of its own.
        let is_fortran = matches!(callee, Resolved::Assumed | Resolved::Unknown);
        let on_host = match is_fortran && !call.intents.is_empty() {
            true => self.logic.suppose(Premise { site, supposition: Supposition::OnHost }),
            false => Guard::ALWAYS,
        };
        let arguments =
            || (0..).map(|index| call.intents.get(index).copied().flatten()).zip(call.arguments.iter().copied());
        for (_, argument) in arguments().filter(|it| it.0.is_some_and(Intent::reads)) {
            self.lend(state, call, argument, on_host, false);
        }
        for (intent, argument) in arguments() {
            let Some(path) = argument.path().filter(|_| intent.is_none() || callee == Resolved::Unknown) else {
                continue;
            };
            if intent.is_none() && self.is_mapped(state, path) {
                let name = self.procedure().spell(path);
                let is_final = matches!(call.callee, Callee::Final { .. });
                self.lose_track(site, if is_final { Reason::Finalization(name) } else { Reason::Lent(name) });
            }
            if callee == Resolved::Library || matches!(argument, Argument::Device(_)) {
                self.clobber(state, path);
            } else {
                self.forget_path(state, path, if callee == Resolved::Unknown { Trust::Lost } else { Trust::Computed });
            }
        }
        match callee {
            Resolved::Unknown => self.forget_shared(state),
            Resolved::Assumed => self.objects.undefined.clone().into_iter().for_each(|it| self.forget(state, it)),
            _ => {}
        }
        for (_, argument) in arguments().filter(|it| it.0.is_some_and(Intent::writes)) {
            self.lend(state, call, argument, on_host, true);
        }
    }

    fn is_mapped(&mut self, state: &State, path: PathId) -> bool {
        let mut windows = self.windows(state, path).into_iter().flatten();
        windows.any(|window| !state.get(&self.objects, window.object).mappings.is_empty())
    }

    /// The callee reads or writes some of `argument`, on the paths of `when`.
    fn lend(&mut self, state: &mut State, call: &Call, argument: Argument, when: Guard, is_write: bool) {
        let Some(path) = argument.path() else { return };
        let (site, mut windows) = (self.site(call.spot), self.windows(state, path).unwrap_or_default());
        windows.iter_mut().for_each(Window::blur);
        let outer = self.launch;
        if let (Argument::Device(_), None) = (argument, outer) {
            self.launch = Some(Launch { site, queue: None });
        }
        match is_write {
            true => self.write_windows(state, (path, &windows), Written::Input, when, site),
            false => self.read_windows(state, (path, &windows), when, site),
        }
        self.launch = outer;
    }

    /// Accounts for all that a procedure of the program may do to its arguments, and to the globals that it can name.
    pub(super) fn skip_call(&mut self, state: &mut State, call: &Call, callee: u32) {
        let symbols = self.globals_under.entry(callee).or_insert_with(|| {
            let symbols = self.program.globals_under(callee);
            self.touched_unseen.extend(&symbols);
            symbols.into()
        });
        let globals: Vec<_> = symbols.iter().filter_map(|it| self.objects.find(&Identity::Global(it))).collect();
        let arguments = call.arguments.iter().filter_map(|argument| argument.path());
        self.frame_mut().steps += globals.len() + call.arguments.len();
        if self.program.is_balanced(callee) {
            let windows = arguments.flat_map(|path| self.windows(state, path).unwrap_or_default());
            let wholes = globals.into_iter().map(|object| (object, Region::default()));
            let reachable: Vec<_> = wholes.chain(windows.map(|window| window.cell())).collect();
            self.forget_contents(state, reachable);
        } else {
            arguments.for_each(|path| self.forget_path(state, path, Trust::Lost));
            globals.into_iter().for_each(|object| self.forget(state, object));
        }
        if self.program.is_open_ended(callee) {
            self.forget_shared(state);
        } else if self.program.uses_device(callee) {
            self.wait(state, None, None);
        }
    }
}
