//! What each clause moves, as the checker's analysis sees it.

use super::{Explanation, Lifetime, Note, Topic, Transfer};
use crate::analysis::summary::{Action, DataAction, Event, Fill, for_each_event};
use crate::check::{Observations, Program, Repeat, Site, Usage};

pub(super) fn describe(program: &Program, observations: &Observations, explanation: &mut Explanation) {
    for (index, procedure) in (0..).zip(&program.procedures) {
        for_each_event(&procedure.body, &mut |event| {
            let Event::Directive(directive) = event else { return };
            for clause in &directive.clauses {
                let site = Site { procedure: index, spot: clause.spot };
                if let Some(usage) = observations.usages.get(&site) {
                    describe_clause(program, site, clause, usage, explanation);
                }
            }
        });
    }
    explanation.lifetimes.extend(observations.lifetimes.iter().map(|lifetime| Lifetime {
        begin: program.place(lifetime.begin),
        end: lifetime.end.map(|end| program.place(end)),
        variable: lifetime.name.clone(),
    }));
}

fn describe_clause(program: &Program, site: Site, clause: &DataAction, usage: &Usage, explanation: &mut Explanation) {
    let place = program.place(site);
    let mut note = |topic, text| explanation.notes.push(Note { place: place.clone(), topic, text });
    if let Some(effect) = effect(clause, usage) {
        note(Topic::Data, format!("`{}({})`: {effect}", clause.keyword, clause.text));
    }
    let Some(is_to_host) = direction(clause.action).filter(|_| usage.may_act) else { return };
    // A `copy` is spoken of once, at its entry. An `update` is there to be repeated.
    let is_spoken_for = matches!(clause.action, Action::Update { .. }) || is_to_host && clause.keyword == "copy";
    if let Some(repeat) = usage.repeat.as_ref().filter(|_| !is_spoken_for) {
        note(Topic::Repeated, advice(program, site, clause, repeat));
    }
    let transfer = |variable: &String| Transfer { place: place.clone(), variable: variable.clone(), is_to_host };
    explanation.transfers.extend(usage.variables.iter().map(transfer));
}

/// Whether `action` copies to the host, if it copies.
fn direction(action: Action) -> Option<bool> {
    match action {
        Action::Enter { fill: Fill::Copy, .. } => Some(false),
        Action::Exit { copies_out: true, .. } | Action::Close { copies_out: true, .. } => Some(true),
        Action::Update { to_host, .. } => Some(to_host),
        _ => None,
    }
}

fn effect(clause: &DataAction, usage: &Usage) -> Option<String> {
    let size = size(clause, usage);
    let action = match (direction(clause.action), clause.action) {
        (Some(is_to_host), _) => format!("copies {size} to the {}", if is_to_host { "host" } else { "device" }),
        (None, Action::Enter { fill: Fill::Nothing | Fill::Zero, .. }) => format!("reserves {size} on the device"),
        (None, Action::Exit { .. }) => format!("frees {size} on the device"),
        _ => return None,
    };
    let (idle, exception) = match clause.action {
        Action::Enter { .. } => ("it is already present", "unless it is already present"),
        Action::Update { .. } => ("it is not present", "if it is present"),
        _ => ("another mapping keeps it on the device", "unless another mapping keeps it on the device"),
    };
    Some(match (usage.may_act, usage.may_idle) {
        (false, _) => format!("nothing moves, as {idle}"),
        (true, true) => format!("{action}, {exception}"),
        (true, false) => action,
    })
}

fn size(clause: &DataAction, usage: &Usage) -> String {
    let (Some(&Some(least)), Some(&Some(most))) = (usage.elements.first(), usage.elements.last()) else {
        return clause.element_bytes.map_or("its data".into(), |bytes| format!("{bytes} bytes an element"));
    };
    let (factor, unit) = clause.element_bytes.map_or((1, "element"), |bytes| (bytes, "byte"));
    match [least, most].map(|count| count.saturating_mul(factor)) {
        [1, 1] => format!("1 {unit}"),
        [least, most] if least == most => format!("{least} {unit}s"),
        [least, most] => format!("{least} to {most} {unit}s"),
    }
}

fn advice(program: &Program, site: Site, clause: &DataAction, repeat: &Repeat) -> String {
    let (here, there) = (program.place(site), program.place(repeat.site));
    let mut the_loop = format!("the loop at line {}", there.line);
    if here.file != there.file {
        the_loop += &format!(" of {}", there.file.rsplit('/').next().unwrap_or_default());
    }
    let (name, keyword) = (&repeat.name, if clause.keyword == "copyin" { "copyin" } else { "copy" });
    let remedy = if repeat.is_used_on_host {
        "The host uses it there too, so a `data` region around that loop would need an `update` at each such use".into()
    } else {
        format!("`!$acc data {keyword}({name})` around that loop would copy it once")
    };
    format!("`{}` is copied in every iteration of {the_loop}. {remedy}", clause.text)
}
