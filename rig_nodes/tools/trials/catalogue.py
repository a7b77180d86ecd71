"""Every trial, by name."""

from collections.abc import Callable, Iterator

from rig_nodes.tools.trials.cases import (
    assemblies,
    avatars,
    blows,
    climbing,
    crushing,
    dropouts,
    fingers,
    fixed_holds,
    floor_postures,
    following,
    forces,
    gripping,
    interactions,
    latency,
    muscles,
    npcs,
    obstacles,
    placement,
    players,
    ragdolls,
    random_handling,
    random_play,
    recovery,
    self_contact,
    strength,
    terrain,
    things,
    trackers,
    underfoot,
    walking,
)
from rig_nodes.tools.trials.harness import Harness
from rig_nodes.tools.trials.metric import Metric

Trial = Callable[[Harness], Iterator[Metric]]


def _by_name(*trials: Trial) -> dict[str, Trial]:
    return {trial.__name__: trial for trial in trials}


RECORDED = _by_name(
    following.follows_vr,
    following.follows_hard_vr,
    following.follows_mocap,
    latency.follows_late_vr,
)
"""These bring their own players."""

SCRIPTED = _by_name(
    muscles.stands_still,
    muscles.wall_stops_hand,
    muscles.muscles_are_internal,
    muscles.collapses_without_strength,
    muscles.hands_meet,
    walking.walk,
    walking.steering,
    walking.no_bob,
    walking.snap_turn,
    walking.smooth_turn,
    walking.kneels,
    walking.stick_crouch,
    walking.teleport,
    walking.leg_collision,
    obstacles.wall_stops_walking,
    obstacles.lean_over_table,
    obstacles.box_and_low_wall,
    obstacles.thin_post,
    obstacles.low_ceiling,
    obstacles.lying_down,
    floor_postures.sits_down,
    floor_postures.rolls_over,
    floor_postures.jumps_up,
    floor_postures.crawls_by_stick,
    terrain.stairs,
    terrain.stands_on_slope,
    terrain.slopes,
    terrain.moving_ground,
    terrain.plank,
    terrain.fall,
    terrain.full_tilt,
    dropouts.lost_hand,
    dropouts.very_late_commands,
    dropouts.lost_head,
    dropouts.tracking_jumps,
    trackers.waist_tracker,
    trackers.kicks_box,
    trackers.walks_with_foot_trackers,
)

HANDLING = _by_name(
    strength.arms_length,
    strength.leverage,
    strength.picks_up,
    strength.swings_hammer,
    strength.pushes_wall,
    strength.fatigue,
    strength.speed_modifier,
    climbing.pull_up,
    climbing.climbs_ladder,
    climbing.mantles_ledge,
    climbing.crawls,
    climbing.swings_on_rope,
    climbing.settles_on_rope,
    gripping.eases_into_hand,
    gripping.loose_grip,
    gripping.lets_go,
    gripping.throws,
    gripping.two_hands_on_pole,
    gripping.slides_by_gravity,
    gripping.hands_over,
    gripping.holds_with_forearms,
    gripping.cannot_lift_itself,
    gripping.teleports_holding,
    gripping.reports_events,
    gripping.walks_into_its_grip,
    fingers.hooks_ledge,
    fingers.pushes_flat,
    fingers.caught_hand,
    interactions.pulls_from_afar,
    interactions.holsters,
    interactions.sits,
    interactions.opens_door,
    things.grabs_loose_first,
    things.carries_a_tray,
    things.board_does_not_creep,
    crushing.escapes_crusher,
    crushing.survives_placed_body,
    random_handling.random_handling,
)

SELF_CONTACT = _by_name(
    self_contact.claps,
    self_contact.touches_itself,
    self_contact.never_traps_itself,
    self_contact.pins_box_to_chest,
    self_contact.held_thing_meets_body,
    self_contact.grabs_itself,
    self_contact.stands_up_holding_shin,
)

ROUGH_PLAY = _by_name(
    placement.turns_by_wall,
    placement.placed_by_wall,
    placement.frees_trapped_arm,
    placement.teleports_into_solid,
    placement.teleports_while_falling,
    placement.falls_out_of_world,
    placement.rests_hand_in_wall,
    placement.turns_by_post,
    recovery.falls_far,
    recovery.gets_up,
    recovery.pole_in_doorway,
    recovery.walks_holding_ledge,
    recovery.runs_into_wall,
    recovery.gets_up_under_shelf,
    fixed_holds.grips_table_top,
    fixed_holds.turns_while_hanging,
    fixed_holds.parts_from_hold,
    fixed_holds.walks_from_floor_hold,
    fixed_holds.holds_wall_with_rail,
    fixed_holds.stops_in_mantle,
    fixed_holds.hangs_with_knee_in_ladder,
    underfoot.wedged_in_gap,
    underfoot.stands_over_step,
    underfoot.sways_over_step_edge,
    underfoot.creeps_up_to_step,
    underfoot.squats_at_edge,
    underfoot.falls_past_ladder,
    underfoot.walks_between_tables,
    underfoot.steps_over_barrel,
    underfoot.teleports_off_board,
    underfoot.walks_on_light_board,
    underfoot.drops_things_underfoot,
    terrain.clears_stair_edges,
    obstacles.stops_at_wall,
    obstacles.stops_at_railing,
    walking.turns_while_crouching,
    strength.heaves_too_much,
    things.stands_by_jointed_bodies,
    random_play.random_play,
)

ASSEMBLIES = _by_name(
    assemblies.pushes_cart,
    assemblies.rides_cart,
    assemblies.crosses_bridge,
    assemblies.tips_see_saw,
    assemblies.hangs_on_after_loading,
    things.pushes_cart_askew,
)

AVATARS = _by_name(
    avatars.avatar_stands,
    avatars.avatar_walks,
    avatars.avatar_stairs,
    avatars.avatar_stretches,
    avatars.avatar_hands_meet,
    avatars.avatar_crouches,
    avatars.avatar_powers,
    avatars.avatar_switches,
    avatars.avatar_models,
)

RAGDOLLS = _by_name(
    ragdolls.drops_sample_models,
    ragdolls.drops_made_models,
    ragdolls.drags_a_character,
)

NPCS = _by_name(
    npcs.npc_resists_push,
    npcs.npc_catches_itself,
    npcs.npc_falls_and_gets_up,
    npcs.npc_shoved_by_player,
    npcs.npc_held_down,
    npcs.npc_obeys_commands,
    npcs.npc_too_weak_to_arise,
    npcs.drags_fallen_rig,
    npcs.pulled_by_another,
    npcs.npc_walks_to_a_place,
    npcs.npc_walks_into_player,
    blows.npc_flinches,
    blows.npc_staggers,
    blows.npc_is_worn_down,
    blows.npc_hit_with_hammer,
    blows.npc_shoved_with_palms,
    crushing.npc_added_inside_player,
)

TWO_PLAYERS = _by_name(
    players.hand_over_a_box,
    players.carry_a_plank_together,
    players.pull_by_the_hand,
    players.shove_a_player,
)

FORCES = _by_name(
    forces.wipes_table,
    forces.stands_by_statics,
    forces.squats_like_a_person,
    forces.walks_on_its_feet,
)

TRIALS = (
    RECORDED
    | SCRIPTED
    | HANDLING
    | SELF_CONTACT
    | ROUGH_PLAY
    | ASSEMBLIES
    | AVATARS
    | RAGDOLLS
    | NPCS
    | FORCES
    | TWO_PLAYERS
)
