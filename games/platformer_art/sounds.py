"""Sound effects: a few gliding notes each, from a tiny synthesiser."""

import random
import struct
import wave
from pathlib import Path
from typing import Literal, NamedTuple

RATE = 22050


class Note(NamedTuple):
    """A tone that glides between two pitches, in hertz, as it fades."""

    voice: Literal["pulse", "triangle", "noise"]
    start: float
    end: float
    seconds: float
    volume: float = 0.25


def _tune(*pitches: float, beat: float, last: float) -> list[Note]:
    lengths = [beat] * (len(pitches) - 1) + [last]
    return [
        Note("pulse", hz, hz, length, 0.16) for hz, length in zip(pitches, lengths, strict=True)
    ]


SOUNDS = {
    "jump": [Note("pulse", 260, 620, 0.13, 0.14)],
    "land": [Note("noise", 1400, 400, 0.06, 0.14)],
    "coin": _tune(1175, 1760, beat=0.05, last=0.18),
    "stomp": [Note("noise", 3000, 900, 0.04), Note("triangle", 420, 110, 0.14, 0.5)],
    "spring": [Note("triangle", 220, 130, 0.04, 0.5), Note("triangle", 180, 980, 0.26, 0.5)],
    "hurt": [Note("noise", 5000, 1500, 0.08), Note("pulse", 480, 70, 0.38, 0.2)],
    "checkpoint": _tune(587, 740, 880, beat=0.07, last=0.25),
    "key": _tune(880, 1175, 1480, 1760, beat=0.055, last=0.3),
    "door": [Note("pulse", 200, 160, 0.05), Note("noise", 700, 200, 0.35, 0.3)],
    "win": _tune(587, 740, 880, 1175, 988, 1109, 1175, beat=0.11, last=0.6),
}


def _samples(note: Note) -> list[float]:
    dice = random.Random(1)
    count = round(note.seconds * RATE)
    phase, hiss = 0.0, 0.0
    samples = []
    for index in range(count):
        progress = index / count
        phase += (note.start + (note.end - note.start) * progress) / RATE
        if phase >= 1:
            phase, hiss = phase - 1, dice.uniform(-1, 1)
        levels = {"pulse": 1 if phase < 0.5 else -1, "triangle": abs(4 * phase - 2) - 1}
        # Rising over two milliseconds and falling to nothing avoids clicks.
        envelope = min(index / (0.002 * RATE), 1) * (1 - progress)
        samples.append(levels.get(note.voice, hiss) * note.volume * envelope)
    return samples


def save_sound(notes: list[Note], path: Path) -> None:
    """Write the notes, one after another, as a mono WAV file."""
    samples = [round(sample * 32767) for note in notes for sample in _samples(note)]
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(struct.pack(f"<{len(samples)}h", *samples))
