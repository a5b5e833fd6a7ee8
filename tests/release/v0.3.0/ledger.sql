BEGIN TRANSACTION;
CREATE TABLE batch_keys (key TEXT NOT NULL, batch TEXT NOT NULL, PRIMARY KEY (key, batch)) WITHOUT ROWID
    ;
INSERT INTO "batch_keys" VALUES('uncited:25b6d058da388cd9b40a617de7305c8458ddddb7a4b746dc146ab03d6c8c3fce','54d4139167de4d56b236a0e56dd92dc6');
INSERT INTO "batch_keys" VALUES('verdict:3c92d4143e61b8a520ed90c64bdd3857c13d58c743cc6ea61e3d42ae61883cea','54d4139167de4d56b236a0e56dd92dc6');
INSERT INTO "batch_keys" VALUES('verdict:f22ece828e1e4f178a01f0807d7818f119fdc7c3cbdb6b7074ad24d1ff3a8f48','54d4139167de4d56b236a0e56dd92dc6');
CREATE TABLE batches (
        name TEXT PRIMARY KEY, vault TEXT NOT NULL, server TEXT NOT NULL, ticket INTEGER NOT NULL,
        model TEXT NOT NULL, sent_at REAL NOT NULL, calls TEXT NOT NULL, pages TEXT NOT NULL,
        remote TEXT NOT NULL DEFAULT '', missing_since REAL
    );
INSERT INTO "batches" VALUES('54d4139167de4d56b236a0e56dd92dc6','vault-7da5d92b','http://127.0.0.1:41513',7,'claude-sonnet-5-6',1.79869146875207400323e+09,'[["Verdicts", ["verdict:3c92d4143e61b8a520ed90c64bdd3857c13d58c743cc6ea61e3d42ae61883cea"], 0.0256335, {"A1": ["c4833329694a7461a7b2bdb6de3bb9373f4b822de5cd862e1e0b8dc8ed86e7f8", 0, 6], "A2": ["c4833329694a7461a7b2bdb6de3bb9373f4b822de5cd862e1e0b8dc8ed86e7f8", 8, 42], "A3": ["c4833329694a7461a7b2bdb6de3bb9373f4b822de5cd862e1e0b8dc8ed86e7f8", 43, 63], "A4": ["c4833329694a7461a7b2bdb6de3bb9373f4b822de5cd862e1e0b8dc8ed86e7f8", 64, 93]}], ["Verdicts", ["verdict:f22ece828e1e4f178a01f0807d7818f119fdc7c3cbdb6b7074ad24d1ff3a8f48"], 0.0256305, {"A1": ["c4833329694a7461a7b2bdb6de3bb9373f4b822de5cd862e1e0b8dc8ed86e7f8", 0, 6], "A2": ["c4833329694a7461a7b2bdb6de3bb9373f4b822de5cd862e1e0b8dc8ed86e7f8", 8, 42], "A3": ["c4833329694a7461a7b2bdb6de3bb9373f4b822de5cd862e1e0b8dc8ed86e7f8", 43, 63], "A4": ["c4833329694a7461a7b2bdb6de3bb9373f4b822de5cd862e1e0b8dc8ed86e7f8", 64, 93]}], ["UncitedClaims", ["uncited:25b6d058da388cd9b40a617de7305c8458ddddb7a4b746dc146ab03d6c8c3fce"], 0.024156, {}]]','["wiki/pages/batched.md", "wiki/pages/sums.md", "wiki/pages/answered.md"]','msgbatch_5',NULL);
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
INSERT INTO "calls" VALUES(1,'2026-12-31','2026-12-31T04:31:00','programs','program','command',0.0,0,0,0,0);
INSERT INTO "calls" VALUES(2,'2026-12-31','2026-12-31T04:31:01','programs','program','command',0.0,0,0,0,0);
INSERT INTO "calls" VALUES(3,'2026-12-31','2026-12-31T04:31:07','daily','citations','claude-sonnet-5-6',0.001614,632,35,0,1);
INSERT INTO "calls" VALUES(4,'2026-12-31','2026-12-31T04:31:07','run-7ff5802bb4379693482c30d2fa922ea0','veracity','claude-sonnet-5-6',0.001994,592,81,0,1);
INSERT INTO "calls" VALUES(5,'2026-12-31','2026-12-31T04:31:07','run-7ff5802bb4379693482c30d2fa922ea0','veracity','claude-sonnet-5-6',0.002398,649,110,0,1);
INSERT INTO "calls" VALUES(6,'2026-12-31','2026-12-31T04:31:07','run-7ff5802bb4379693482c30d2fa922ea0','veracity','claude-sonnet-5-6',0.001562,626,31,0,1);
INSERT INTO "calls" VALUES(7,'2026-12-31','2026-12-31T04:31:08','daily','batch','claude-sonnet-5-6',0.07542,0,0,0,0);
CREATE INDEX calls_by_account ON calls (account, day);
CREATE INDEX calls_by_day ON calls (day)
    ;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('calls',7);
COMMIT;
PRAGMA user_version = 2;
