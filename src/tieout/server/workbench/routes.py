"""All the pages. They are no part of the API, and may change in any release."""

from fastapi import APIRouter

from tieout.server.workbench import approvals, assets, operating, reading, revising, rooms, runs, signing_in

PAGES = (assets, signing_in, runs, reading, revising, rooms, approvals, operating)
router = APIRouter(include_in_schema=False)
for pages in PAGES:
    router.include_router(pages.router)
