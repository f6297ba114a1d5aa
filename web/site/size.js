// The length of each module in bytes. scripts/web.sh writes the real ones.
export default { web_games: 1, web_games_3d: 1 };
