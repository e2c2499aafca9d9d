"""What `grade`, `bench` and `report` show."""
