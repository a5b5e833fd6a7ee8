BEGIN TRANSACTION;
CREATE TABLE calls (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        day TEXT NOT NULL,
        at TEXT NOT NULL,
        account TEXT NOT NULL,
        purpose TEXT NOT NULL,
        model TEXT NOT NULL,
        usd REAL NOT NULL,
        input_tokens INTEGER NOT NULL DEFAULT 0,
        output_tokens INTEGER NOT NULL DEFAULT 0,
        searches INTEGER NOT NULL DEFAULT 0,
        settled INTEGER NOT NULL DEFAULT 0
    );
INSERT INTO "calls" VALUES(21,'2026-12-25','2026-12-25T09:30:31','daily','citations','claude-sonnet-5-6',0.25,100000,5000,0,1);
CREATE INDEX calls_by_account ON calls (account, day);
CREATE INDEX calls_by_day ON calls (day)
    ;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('calls',21);
COMMIT;
PRAGMA user_version = 1;
