"""The loop that runs every agent, with its plan, journal, bus, tool contracts and terminator. It knows no workflow."""
