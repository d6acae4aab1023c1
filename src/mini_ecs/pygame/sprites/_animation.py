"""Sprites whose image changes with time."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from itertools import accumulate
from typing import Final

import pygame

from mini_ecs.loop._internal import automatic
from mini_ecs.motion._internal import worlds_of
from mini_ecs.pygame.sprites._sprite import PackedSprite, Sprite
from mini_ecs.state import SetUp
from mini_ecs.systems import Context
from mini_ecs.systems._internal import require_number
from mini_ecs.world import Visual, World
from mini_ecs.world._internal import editor_of, gathered, holds_any

# A sum of frame times can be a rounding error short of the next image's start.
TOLERANCE: Final = 1e-9


@dataclass(frozen=True, slots=True)
class Clip(SetUp):
    """A run of images, shared by every entity that plays it.

    Attributes:
        frames: The images in order.
        fps: Images a second. The default suits a short, hand-drawn cycle.
        loop: Whether to start again at the end, or rest on the last image.
        durations: The seconds for which each image shows, in place of `fps`.
    """

    frames: Sequence[pygame.Surface]
    _: KW_ONLY
    fps: float = 10.0
    loop: bool = True
    durations: Sequence[float] | None = None
    _ends: tuple[float, ...] = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        if not self.frames:
            raise ValueError("Clip: frames is empty; give it at least one image")
        require_number("Clip", "fps", self.fps, positive=True)
        # Tuples, so that a clip loaded from a save equals the one that the game made.
        object.__setattr__(self, "frames", tuple(self.frames))
        ends = tuple((index + 1) / self.fps for index in range(len(self.frames)))
        if self.durations is not None:
            seconds = [
                require_number("Clip", "a duration", d, positive=True) for d in self.durations
            ]
            if len(seconds) != len(self.frames):
                raise ValueError(
                    f"Clip: there are {len(self.frames)} frames and {len(seconds)} durations; "
                    "give one duration for each frame"
                )
            object.__setattr__(self, "durations", tuple(seconds))
            ends = tuple(accumulate(seconds))
        object.__setattr__(self, "_ends", ends)

    @property
    def seconds(self) -> float:
        """How long it takes to play once."""
        return self._ends[-1]


@dataclass(slots=True)
class Animation(Visual):
    """Plays a `Clip` on the entity's `Sprite`.

    Attributes:
        clip: What is playing.
        time: Seconds into the clip.
        speed: Multiplies the clip's rate. Below 0, it plays backwards.
    """

    clip: Clip
    _: KW_ONLY
    time: float = 0.0
    speed: float = 1.0

    def play(self, clip: Clip, *, restart: bool = False) -> None:
        """Start `clip`, unless it is playing already; so it is safe to call every frame.

        With `restart`, start it again even so. While `speed` is below 0, it starts at its end.
        """
        if restart or (clip is not self.clip and clip != self.clip):
            self.clip = clip
            self.time = clip.seconds if self.speed < 0 and not clip.loop else 0.0

    @property
    def image(self) -> pygame.Surface:
        """The clip's image at the current time."""
        clip, time = self.clip, self.time + TOLERANCE
        ends = clip._ends
        if clip.loop:
            time %= ends[-1]
        return clip.frames[bisect_right(ends, time, 0, len(ends) - 1)]

    @property
    def finished(self) -> bool:
        """Whether a clip that does not loop has played to its end or, backwards, to its start."""
        left = self.time if self.speed < 0 else self.clip.seconds - self.time
        return not self.clip.loop and left <= TOLERANCE


def _has_sprites(ctx: Context) -> bool:
    return _may_have_sprites(ctx.world) or _may_have_sprites(ctx.effects)


def _may_have_sprites(world: World) -> bool:
    return holds_any(world, Sprite) or editor_of(world).storage.columns is not None


@automatic(_has_sprites, view=True)
def animate_sprites(ctx: Context) -> None:
    """The system that plays animations and counts flashes down.

    It covers ordinary and packed sprites, in the world and in the loop's effects. A `Loop` runs it
    each frame, unless you add it.
    """
    dt = ctx.dt
    for world in worlds_of(ctx):
        for animation, sprite in world.query(Animation, Sprite):
            animation.time += dt * animation.speed
            if not animation.clip.loop:  # It waits at either end, and so turns round at once.
                animation.time = min(max(animation.time, 0.0), animation.clip.seconds)
            sprite.image = animation.image
        for sprite in world.query(Sprite):
            if sprite.flash:
                sprite.flash = max(sprite.flash - dt, 0.0)
        for chunk in gathered(world.query(PackedSprite)):
            chunk[PackedSprite.time] += dt
            chunk[PackedSprite.flash] = (chunk[PackedSprite.flash] - dt).clip(min=0)
