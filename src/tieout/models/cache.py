"""Answers, kept by the request that drew them."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import select

from tieout.models import ModelRequest
from tieout.store.database import Store
from tieout.store.tables import answers


@dataclass(frozen=True)
class Cache:
    store: Store
    servers: Mapping[str, str]  # Each model's URL: two servers may give one name to different models.

    def get(self, name: str, request: ModelRequest) -> str | None:
        query = select(answers.c.reply).filter_by(principal=self.store.principal, request=self._key(name, request))
        reply: str | None = self.store.scalar(query)
        return reply

    def put(self, name: str, request: ModelRequest, reply: str) -> None:
        self.store.add_once(answers, request=self._key(name, request), reply=reply, run=self.store.holder)

    def _key(self, name: str, request: ModelRequest) -> str:
        asked = [name, self.servers[name], request.instructions, request.prompt, self.store.cache_scope]
        return hashlib.sha256(json.dumps(asked).encode()).hexdigest()
