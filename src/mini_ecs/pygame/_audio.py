"""Sound effects and music that a game can do without."""

import time
import warnings
from typing import NamedTuple

import pygame

from mini_ecs._file_errors import FileError
from mini_ecs.loop._internal import seen_before
from mini_ecs.pygame._assets import Assets


class _Voice(NamedTuple):
    """A sound that is playing on one of the mixer's channels."""

    sound: "pygame.mixer.Sound"  # quoted, since a build of pygame may have no mixer
    priority: int
    ends_at: float


class Audio:
    """Plays sounds and music from a game's assets. With no audio device it warns once, and is mute.

    Sound is not game state: play it from a frame phase, in answer to the game's events.

    It never cuts off a sound that you play through `pygame.mixer` yourself.

    Args:
        assets: Where the files are.
        voices: How many of its sounds can play at once; see `play` for what one more does. The
            default is SDL's own.
    """

    def __init__(self, assets: Assets, *, voices: int = 8) -> None:
        if voices < 1:
            raise ValueError(f"Audio: voices must be 1 or more, not {voices!r}")
        self._assets = assets
        self._sounds: dict[str, pygame.mixer.Sound] = {}
        self._voices = voices
        self._playing: dict[int, _Voice] = {}  # by channel
        self._track: str | None = None
        self._music_paused = False
        self._sound_volume = self._music_volume = 1.0
        try:
            pygame.mixer.init()
        except (pygame.error, NotImplementedError) as error:  # The latter: a build with no mixer.
            self._mute = True
            warnings.warn(f"No sound, so playing without: {error}", RuntimeWarning, stacklevel=2)
        else:
            self._mute = False
            pygame.mixer.set_num_channels(max(voices, pygame.mixer.get_num_channels()))

    @property
    def available(self) -> bool:
        """Whether there is a device to play on."""
        return not self._mute and pygame.mixer.get_init() is not None

    @property
    def sound_volume(self) -> float:
        """From 0 to 1: scales the sounds played from now on."""
        return self._sound_volume

    @sound_volume.setter
    def sound_volume(self, volume: float) -> None:
        self._sound_volume = _require_volume("sound_volume", volume)

    @property
    def music_volume(self) -> float:
        """From 0 to 1: the music's volume, at once."""
        return self._music_volume

    @music_volume.setter
    def music_volume(self, volume: float) -> None:
        self._music_volume = _require_volume("music_volume", volume)
        if self.available:
            pygame.mixer.music.set_volume(volume)

    def play(self, name: str, *, volume: float = 1.0, priority: int = 0) -> None:
        """Play a sound file once.

        When every voice is busy, it replaces a sound of the lowest priority: an earlier copy of
        itself if there is one, and otherwise the one nearest its end. If all that are playing have
        a higher priority, it is not played.

        Args:
            name: The file, within the assets.
            volume: From 0 to 1.
            priority: No sound of a lower priority can cut this one short.

        Raises:
            FileError: The file is missing, even with no device, or is not a sound.
        """
        _require_volume("play", volume)
        if not self.available or seen_before.get()((Audio, name)):
            self._assets.path(name)
            return
        if name not in self._sounds:
            path = self._assets.path(name)
            try:
                self._sounds[name] = pygame.mixer.Sound(path)
            except (pygame.error, OSError) as error:
                raise FileError(path, "", f"cannot be read as a sound: {error}") from error
        sound = self._sounds[name]
        number = self._choose_channel(sound, priority)
        if number is not None:
            channel = pygame.mixer.Channel(number)
            channel.stop()  # or the sound that it replaces would get the new volume
            channel.set_volume(volume * self._sound_volume)
            channel.play(sound)
            self._playing[number] = _Voice(sound, priority, time.monotonic() + sound.get_length())

    def _choose_channel(self, sound: "pygame.mixer.Sound", priority: int) -> int | None:
        # pygame's `find_channel(force=True)` takes the longest-running sound, whatever it is.
        channels = [pygame.mixer.Channel(n) for n in range(pygame.mixer.get_num_channels())]
        playing = self._playing = {
            number: voice
            for number, channel in enumerate(channels)
            if (voice := self._playing.get(number))
            and channel.get_busy()
            and channel.get_sound() is voice.sound
        }
        if len(playing) < self._voices:
            # From the top, because `pygame.mixer.set_reserved` reserves from the bottom.
            for number in reversed(range(len(channels))):
                if not channels[number].get_busy():
                    return number
            pygame.mixer.set_num_channels(len(channels) + 1)  # others' sounds are not cut short
            return len(channels)
        lowest, _, _, number = min(
            (voice.priority, voice.sound is not sound, voice.ends_at, number)
            for number, voice in playing.items()
        )
        return number if lowest <= priority else None

    def play_music(self, name: str, *, loop: bool = True) -> None:
        """Stream a music file in place of any other. If it is playing or paused, it stays so."""
        path = self._assets.path(name)
        if not self.available:
            return
        if name == self._track and (self._music_paused or pygame.mixer.music.get_busy()):
            return
        try:
            pygame.mixer.music.load(path)
            pygame.mixer.music.set_volume(self._music_volume)
            pygame.mixer.music.play(-1 if loop else 0)
        except (pygame.error, OSError) as error:
            raise FileError(path, "", f"cannot be read as music: {error}") from error
        self._track, self._music_paused = name, False

    def pause_music(self) -> None:
        """Hold the music where it is, if any is playing, until `resume_music` or another track."""
        if self.available and pygame.mixer.music.get_busy():
            self._music_paused = True
            pygame.mixer.music.pause()

    def resume_music(self) -> None:
        """Go on from where `pause_music` held the music."""
        if self.available and self._music_paused:
            self._music_paused = False
            pygame.mixer.music.unpause()

    def stop_music(self) -> None:
        """Stop the music, if any is playing."""
        self._track, self._music_paused = None, False
        if self.available:
            pygame.mixer.music.stop()


def _require_volume(operation: str, volume: float) -> float:
    if not 0 <= volume <= 1:
        raise ValueError(f"Audio.{operation}: volume must be from 0 to 1, not {volume!r}")
    return volume
