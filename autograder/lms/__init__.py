"""The files of each learning management system (LMS): names, rosters, times and columns."""
