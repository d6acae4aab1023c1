import wave

import pygame
import pytest

from mini_ecs.data import FileError
from mini_ecs.pygame import Assets, Audio


@pytest.fixture
def assets(tmp_path):
    for name, seconds in (("hum", 30), ("coin", 20), ("fanfare", 40)):  # all outlast any test
        with wave.open(str(tmp_path / f"{name}.wav"), "wb") as file:
            file.setparams((1, 1, 44100, 0, "NONE", ""))  # the mixer's rate: resampling is slow
            file.writeframes(bytes(44100 * seconds))
    (tmp_path / "broken.wav").write_text("not a sound")
    return Assets(tmp_path, ".")


def test_with_no_device_it_warns_once_and_carries_on(assets, monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "no-such-driver")
    with pytest.warns(RuntimeWarning, match="No sound") as warned:
        audio = Audio(assets)
    audio.play("hum.wav")
    audio.play_music("hum.wav")
    audio.music_volume = 0.5
    audio.stop_music()
    assert (len(warned), audio.available) == (1, False)
    with pytest.raises(FileError, match=r"did you mean 'hum\.wav'"):
        audio.play("hmu.wav")


def test_a_ninth_sound_takes_over_a_voice(assets):
    audio = Audio(assets)
    for _ in range(8):
        audio.play("hum.wav")
    audio.sound_volume = 0.5
    audio.play("hum.wav", volume=0.5)
    channels = [pygame.mixer.Channel(index) for index in range(pygame.mixer.get_num_channels())]
    assert sorted(channel.get_volume() for channel in channels) == [0.25] + [1] * 7


def test_music_that_is_playing_is_not_restarted(assets, monkeypatch):
    audio = Audio(assets)
    audio.music_volume = 0.25
    audio.play_music("hum.wav")
    monkeypatch.setattr(pygame.mixer.music, "load", lambda path: pytest.fail("restarted"))
    audio.play_music("hum.wav")
    assert (pygame.mixer.music.get_busy(), pygame.mixer.music.get_volume()) == (True, 0.25)
    audio.stop_music()
    assert not pygame.mixer.music.get_busy()


@pytest.mark.parametrize("method", [Audio.play, Audio.play_music])
def test_a_damaged_file_is_named(assets, method):
    with pytest.raises(FileError, match=r"broken\.wav: cannot be read as"):
        method(Audio(assets), "broken.wav")


def test_a_volume_out_of_range_is_refused(assets):
    with pytest.raises(ValueError, match="from 0 to 1, not 50"):
        Audio(assets).music_volume = 50


def lengths_playing():
    channels = map(pygame.mixer.Channel, range(pygame.mixer.get_num_channels()))
    return sorted(round(each.get_sound().get_length()) for each in channels if each.get_busy())


def test_a_burst_replaces_its_own_copies_and_then_what_ends_soonest(assets):
    audio = Audio(assets, voices=3)
    audio.play("fanfare.wav")
    for _ in range(20):
        audio.play("coin.wav")
    assert lengths_playing() == [20, 20, 40]
    audio.play("hum.wav")
    assert lengths_playing() == [20, 30, 40]


def test_only_an_equal_or_higher_priority_cuts_a_sound_short(assets):
    audio = Audio(assets, voices=1)
    audio.play("coin.wav", priority=1)
    audio.play("fanfare.wav")
    assert lengths_playing() == [20]
    audio.play("hum.wav", priority=1)
    assert lengths_playing() == [30]


def test_sounds_that_others_play_are_left_alone(assets):
    audio = Audio(assets, voices=2)
    fanfare = pygame.mixer.Sound(assets.path("fanfare.wav"))
    for _ in range(8):
        fanfare.play()
    for _ in range(5):
        audio.play("coin.wav")
    assert lengths_playing() == [20] * 2 + [40] * 8


def test_paused_music_stays_paused_until_it_is_resumed_or_replaced(assets):
    audio, playing = Audio(assets), []
    audio.pause_music()
    for call in (
        lambda: audio.play_music("hum.wav"),
        audio.pause_music,
        lambda: audio.play_music("hum.wav"),
        audio.resume_music,
        audio.pause_music,
        lambda: audio.play_music("coin.wav"),
    ):
        call()
        playing.append(pygame.mixer.music.get_busy())
    assert playing == [True, False, False, True, False, True]


def test_the_volume_is_set_before_anything_starts(assets, monkeypatch):
    volumes = []

    class Channel(pygame.mixer.Channel):
        def play(self, sound):
            volumes.append(self.get_volume())
            super().play(sound)
            volumes.append(self.get_volume())

    monkeypatch.setattr(pygame.mixer, "Channel", Channel)
    music = pygame.mixer.music
    monkeypatch.setattr(music, "play", lambda loops: volumes.append(music.get_volume()))
    audio = Audio(assets)
    audio.sound_volume = audio.music_volume = 0
    music.set_volume(1)
    audio.play("hum.wav")
    audio.play_music("hum.wav")
    assert volumes == [0, 0, 0]
