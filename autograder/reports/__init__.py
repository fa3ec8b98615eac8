"""What people read: feedback pages, scores and the class report."""
