"""The files of each learning management system (LMS): names, rosters, times and columns.

`system.System` is what an LMS may do differently, and `canvas`, `moodle`, `blackboard`,
`brightspace` and `plain` each hold all that one of them does. The other modules name no LMS.
"""
