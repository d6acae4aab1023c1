"""What `mini-ecs build` does. The package is private: games use the command."""

from mini_ecs.shipping._project import Project, find_project
from mini_ecs.shipping._trial import try_source
from mini_ecs.shipping.desktop._build import build_desktop
from mini_ecs.shipping.web._builder import build_web
from mini_ecs.shipping.web._server import serve

__all__ = ["Project", "build_desktop", "build_web", "find_project", "serve", "try_source"]
