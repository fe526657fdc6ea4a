//! The `mif` dialect: Fortran's images, teams and collective subroutines, which flang emits under `-fcoarray`.
//!
//! Another image may act at any of these ops, so none declares its effects.

use accolade_ir_core::schema::{Dialect, INTEGER, Maybe, One};
use accolade_ir_core::{Registry, Traits, ops};

pub(crate) fn register(registry: &mut Registry) {
    registry.add_dialect(Dialect::new("mif").complete().ops(OPS));
}

ops! {
    /// Starts the images.
    Init = "mif.init" {
        results { status: One = INTEGER }
        .format(" -> %type(status)%attrs")
    }
    /// `num_images`.
    NumImages = "mif.num_images" {
        operands { team_number: Maybe, team: Maybe }
        results { count: One = INTEGER }
        .format("{ team_number $team_number}{ team $team}%attrs : %signature")
    }
    /// `this_image`.
    ThisImage = "mif.this_image" {
        operands { coarray: Maybe, dim: Maybe, team: Maybe }
        results { image: One = INTEGER }
        .format("{ coarray $coarray}{ team $team}{ dim $dim}%attrs : %signature")
    }
    /// A statement with nothing but `stat=` and `errmsg=`.
    Barrier = [
        SYNC_ALL = "mif.sync_all",
        SYNC_MEMORY = "mif.sync_memory",
        END_TEAM = "mif.end_team".traits(Traits::TERMINATOR).parents(&["mif.change_team"]),
    ] {
        operands { stat: Maybe, errmsg: Maybe }
        .format("{ stat $stat}{ errmsg $errmsg}%attrs : %signature")
    }
    /// `sync images`, of all images if there is no set.
    SyncImages = "mif.sync_images" {
        operands { image_set: Maybe, stat: Maybe, errmsg: Maybe }
        .format("{ image_set $image_set}{ stat $stat}{ errmsg $errmsg}%attrs : %signature")
    }
    /// `sync team`.
    SyncTeam = "mif.sync_team" {
        operands { team: One, stat: Maybe, errmsg: Maybe }
        .format(" $team{ stat $stat}{ errmsg $errmsg}%attrs : %signature")
    }
    /// `co_broadcast`.
    Broadcast = "mif.co_broadcast" {
        operands { data: One, source_image: One, stat: Maybe, errmsg: Maybe }
        .format(" $data source $source_image{ stat $stat}{ errmsg $errmsg}%attrs : (%type(operands))")
    }
    /// A reduction over the images, for one of them or for all.
    Reduce = [MAX = "mif.co_max", MIN = "mif.co_min", SUM = "mif.co_sum"] {
        operands { data: One, result_image: Maybe, stat: Maybe, errmsg: Maybe }
        .format(" $data{ result $result_image}{ stat $stat}{ errmsg $errmsg}%attrs : (%type(operands))")
    }
    /// `form team`.
    FormTeam = "mif.form_team" {
        operands { team_number: One, team: One, new_index: Maybe, stat: Maybe, errmsg: Maybe }
        .format(" team_number $team_number team_var $team{ new_index $new_index}{ stat $stat}{ errmsg $errmsg}%attrs \
                 : %signature")
    }
    /// A `change team` construct.
    ChangeTeam = "mif.change_team" {
        operands { team: One, stat: Maybe, errmsg: Maybe }
        regions { body: One }
        .format(" $team{ stat $stat}{ errmsg $errmsg}%attrs : (%type(operands)) $body")
    }
    /// `get_team`.
    GetTeam = "mif.get_team" {
        operands { level: Maybe }
        results { team: One }
        .format("{ level $level}%attrs : %signature")
    }
    /// `team_number`.
    TeamNumber = "mif.team_number" {
        operands { team: Maybe }
        results { number: One = INTEGER }
        .format("{ team $team}%attrs : %signature")
    }
}
