"""Small maps, written to a temporary folder."""

import struct
import zlib

import pytest

from mini_ecs.tiled import load_map

SHEET = (
    '<tileset firstgid="1" name="sheet" tilewidth="16" tileheight="16">'
    '<image source="sheet.png"/></tileset>'
)


def png(width, height):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    rows = zlib.compress(bytes((width + 1) * height))
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")
    )


class Folder:
    def __init__(self, path):
        self.path = path
        self.image("sheet.png", 320, 320)

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def image(self, name, width, height):
        return self.write(name, png(width, height))

    def tmx(self, body="", tilesets=SHEET, **attributes):
        attributes = {"width": 2, "height": 2, "tilewidth": 16, "tileheight": 16} | attributes
        head = " ".join(f'{name}="{value}"' for name, value in attributes.items())
        return self.write("map.tmx", f"<map {head}>\n{tilesets}\n{body}\n</map>")

    def load(self, *arguments, **attributes):
        return load_map(self.tmx(*arguments, **attributes))

    def object(self, xml, **options):
        (found,) = self.load(f'<objectgroup name="Things">{xml}</objectgroup>', **options).objects()
        return found


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.fixture
def rich_map(folder):
    """A map with every kind of part, and its tileset and template."""
    folder.image("art/tree.png", 20, 40)
    folder.write(
        "art/trees.tsx",
        """<tileset name="trees" tilewidth="20" tileheight="40" objectalignment="bottom">
         <tileoffset x="1" y="2"/>
         <tile id="3" type="tree"><image source="tree.png" width="20" height="40"/>
          <properties><property name="age" type="int" value="9"/></properties>
          <objectgroup><object id="1" x="5" y="30" width="10" height="10"/></objectgroup>
          <animation><frame tileid="3" duration="100"/></animation></tile></tileset>""",
    )
    folder.write(
        "oak.tx",
        """<template><tileset firstgid="1" source="art/trees.tsx"/>
         <object name="oak" gid="4" width="20" height="40"/></template>""",
    )
    return folder.tmx(
        """<tileset firstgid="500" source="art/trees.tsx"/>
        <properties><property name="title" value="Forêt"/>
         <property name="tone" type="color" value="#80102030"/>
         <property name="unset" type="color" value=""/>
         <property name="gravity" type="float" value="9"/>
         <property name="next" type="file" value="art/tree.png"/>
         <property name="boss" type="object" value="2"/>
         <property name="dark" type="bool" value="true"/>
         <property name="story">one
two</property></properties>
        <layer id="1" name="Ground" width="2" height="2" opacity="0.37">
         <data encoding="csv">1,0,2147483930,503</data></layer>
        <group id="2" name="Far" offsetx="1.5" offsety="2" parallaxx="0.5" tintcolor="#ff8000">
         <imagelayer id="3" name="Sky" repeatx="1"><image source="sheet.png"/></imagelayer>
         <layer id="4" name="Hills" width="2" height="2" visible="0">
          <data encoding="base64" compression="zlib">eJxjZGBgYAJiZiBmAWIAAGAACw==</data></layer>
        </group>
        <objectgroup id="5" name="Things">
         <object id="1" template="oak.tx" x="10" y="50"/>
         <object id="2" type="zone" x="1.25" y="2" width="3" height="4" rotation="30"/>
         <object id="3" x="5" y="5"><polygon points="0,0 4,0 2,-3.5"/></object>
         <object id="4" x="5" y="5"><point/></object>
         <object id="5" width="50" height="20"><text wrap="1" color="#ff0000">Hi</text></object>
        </objectgroup>""",
        orientation="orthogonal",
        backgroundcolor="#102030",
    )
