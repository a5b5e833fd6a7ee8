BEGIN TRANSACTION;
CREATE TABLE alerts (
        id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, path TEXT NOT NULL, message TEXT NOT NULL
    );
CREATE TABLE jobs (
        path TEXT PRIMARY KEY, step TEXT NOT NULL, origin INTEGER NOT NULL,
        changed REAL NOT NULL, due REAL NOT NULL, serial INTEGER NOT NULL,
        failures INTEGER NOT NULL DEFAULT 0, retries INTEGER NOT NULL DEFAULT 0,
        before TEXT, error TEXT NOT NULL DEFAULT ''
    ) WITHOUT ROWID;
INSERT INTO "jobs" VALUES('wiki/pages/stamped.md','check',0,1.0,1.0,2,0,0,NULL,'');
CREATE TABLE serial (value INTEGER NOT NULL);
INSERT INTO "serial" VALUES(2);
CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "state" VALUES('batches_due','1798693409.2064307');
INSERT INTO "state" VALUES('last_sweep','1798693109.2061863');
CREATE INDEX jobs_in_turn ON jobs (step, origin, due);
CREATE INDEX jobs_by_due ON jobs (due);
DELETE FROM "sqlite_sequence";
COMMIT;
PRAGMA user_version = 1;
