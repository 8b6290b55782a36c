# One made-up person's chats with an assistant, and questions about them. Each question searches
# all the chats. The two runs beside this file are what `inspector retrieval run` ranked.
asked: 2025/06/28 (Sat) 18:00

chats:
  bike-service:
    date: 2025/03/03 (Mon) 08:40
    user: How often should a chain be oiled in wet weather? I paid 85 euros for a full bike service last week and want it to last.
    assistant: In rain, wipe and oil the chain every 100 km or so. A wet lubricant stays on longer but gathers more grit.
  bike-lights:
    date: 2025/04/11 (Fri) 19:05
    user: Which route along the river is lit at night? By the way, my new front lamp cost 40 euros and it is very bright.
    assistant: The east bank is lit as far as the railway bridge. Tilt the lamp down so that it does not dazzle other cyclists.
  bike-helmet:
    date: 2025/05/20 (Tue) 12:15
    user: I replaced my cracked cycling helmet today for 60 euros. Can the old one be recycled?
    assistant: Rarely as a whole. Cut the straps so that nobody wears it again, and put it in general waste.
  budget:
    date: 2025/03/09 (Sun) 10:00
    user: How much money should a person spend on rent, as a share of total income?
    assistant: A common rule is to spend at most a third. Add up your total spending for three months to see how much money is left.
  puppy:
    date: 2025/02/14 (Fri) 21:30
    user: Our beagle Biscuit howls whenever we leave the flat. What can we try?
    assistant: Start with absences of a minute, and lengthen them slowly. A food puzzle helps, and so does a walk beforehand.
  naming:
    date: 2025/02/20 (Thu) 14:10
    user: Suggest a name for a pet shop that also sells dog food.
    assistant: Try Paws and Pantry, The Dog Larder or Good Boy Grocers. Check that the name is free before you print a sign.
  sourdough:
    date: 2025/01/18 (Sat) 09:20
    user: My sourdough loaf comes out flat and dense. What am I doing wrong?
    assistant: It is probably underproofed. Let the dough rise for five hours at 24 degrees, until it has grown by half, then shape it.
  lentils:
    date: 2025/04/02 (Wed) 18:45
    user: I need a quick lentil dish. I stopped eating meat and fish in January and I love very spicy food.
    assistant: Make a red lentil dal with chilli, ginger and cumin. It is ready in 25 minutes.
  dinner-history:
    date: 2025/01/07 (Tue) 16:00
    user: Why do some people say supper and others dinner? I need ideas for an essay.
    assistant: Dinner once meant the main meal at noon, and supper a light one. As work moved out of the home, dinner moved to the evening.
  job-old:
    date: 2025/01/27 (Mon) 20:10
    user: I work as a lab technician at the water company. How do I ask for a raise?
    assistant: List what you have taken on since your last review, look up the going rate, and ask for a meeting on that alone.
  job-new:
    date: 2025/05/05 (Mon) 07:50
    user: Today is my first day as a data analyst at the city hospital. Any advice for the first week?
    assistant: Learn where the data comes from before you learn the tools, and write down every acronym.
  physics:
    date: 2025/03/21 (Fri) 17:25
    user: What is the difference between work and power? Where does electric current come into it?
    assistant: Work is energy transferred, and power is work per second. In a circuit, power is current times voltage.
  concert:
    date: 2025/06/14 (Sat) 23:10
    user: Just got home from a string quartet with my sister. Which late Beethoven should I hear next?
    assistant: Try opus 131, which runs for seven movements without a break.
  festival:
    date: 2025/04/26 (Sat) 22:40
    user: I went to a live music festival with my neighbour today and my ears are ringing. Is that normal?
    assistant: It usually fades within a day or two. See a doctor if it does not, and take earplugs next time.
  lisbon:
    date: 2025/02/02 (Sun) 11:35
    user: I am just back from four days in Lisbon. How do I bake those custard tarts?
    assistant: Use puff pastry, a custard with cinnamon and lemon peel, and the hottest oven you have.
  oslo:
    date: 2025/05/30 (Fri) 15:00
    user: Help me sort the photos from my six days in Oslo. There are 900 of them.
    assistant: Group them by day, delete near copies first, and then keep ten from each day.
  packing:
    date: 2025/03/15 (Sat) 13:05
    user: Write a packing list for a school trip abroad that lasts many days.
    assistant: Passport, insurance card, charger, rain jacket, and clothes for five days. On longer trips abroad, plan to wash.
  basil:
    date: 2025/04/19 (Sat) 10:30
    user: I potted basil on the balcony this morning. How much water does it need?
    assistant: Water when the top centimetre is dry, and pinch out the flowers to keep the leaves coming.
  tomatoes:
    date: 2025/05/10 (Sat) 09:45
    user: I put in three tomato seedlings today. Do they need stakes?
    assistant: Tall kinds do. Set the stake now, so that you do not damage the roots later.
  power-plant:
    date: 2025/06/02 (Mon) 19:55
    user: Which country built the first nuclear power plant?
    assistant: The first plant to feed a grid opened at Obninsk, in the Soviet Union, in 1954.
  knee:
    date: 2025/03/28 (Fri) 07:15
    user: Can you plan gentle workouts for me? I twisted my knee on the stairs and it is still swollen.
    assistant: Swim or work on your upper body for now, and have the knee looked at if the swelling lasts a week.
  novel:
    date: 2025/06/08 (Sun) 21:00
    user: Recommend a short novel set at sea.
    assistant: Try Typhoon by Joseph Conrad. It follows a steamer through one storm, and you can read it in an evening.

questions:
  - {type: single-session-user, question: "What is my dog's name?", answer: Biscuit, gold: [puppy]}
  - {type: single-session-user, question: "Which part of my body did I injure?", answer: My knee, gold: [knee]}
  - {type: single-session-user, question: "What did the bike service cost?", answer: 85 euros, gold: [bike-service]}
  - {type: single-session-assistant, question: "How long did you say the dough should rise?", answer: Five hours, gold: [sourdough]}
  - {type: single-session-assistant, question: "Which book about a storm did you recommend?", answer: Typhoon, gold: [novel]}
  - {type: single-session-preference, question: "Any ideas for dinner tonight?", answer: Something spicy without meat or fish, gold: [lentils]}
  - {type: single-session-preference, question: "What would be a good birthday present for me?", answer: Something for cycling or the balcony garden, gold: [bike-lights, basil]}
  - {type: multi-session, question: "How much money did I spend on cycling in total?", answer: 185 euros, gold: [bike-service, bike-lights, bike-helmet]}
  - {type: multi-session, question: "How many days did I spend on trips abroad?", answer: "Ten: four in Lisbon and six in Oslo", gold: [lisbon, oslo]}
  - {type: knowledge-update, question: "Where do I currently work?", answer: At the city hospital, gold: [job-old, job-new]}
  - {type: temporal-reasoning, question: "Who came with me to hear live music two weeks ago?", answer: My sister, gold: [concert]}
  - {type: temporal-reasoning, question: "Which did I plant first, the herbs or the tomatoes?", answer: The basil, gold: [basil, tomatoes]}
  - {type: single-session-user, question: "What breed is my cat?", answer: "You never mentioned a cat, only a beagle", gold: [puppy], abstention: true}
