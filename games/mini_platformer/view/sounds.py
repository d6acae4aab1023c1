"""A sound for each moment, from the file of the same name."""

from mini_ecs import Base, Context
from mini_ecs.pygame import Audio
from mini_platformer.cues import Cue


def play_sound(ctx: Context[Base], cue: Cue) -> None:
    ctx.data(Audio).play(f"sounds/{cue.moment.name.lower()}.wav")
